package resources_test

import (
	"fmt"

	"github.com/stormhost/stormhost/resources"
)

func ExampleEnviron() {
	// After resources.Install("/run/adapters"), add these to the child's environment.
	own := map[string]string{"PYTHONPATH": "/srv/lib"}
	for _, entry := range resources.Environ("/run/adapters", func(name string) string { return own[name] }) {
		fmt.Println(entry)
	}
	// Output:
	// PYTHONPATH=/srv/lib:/run/adapters/path
	// NODE_OPTIONS=--require "/run/adapters/loader.js"
	// RUBYLIB=/run/adapters/path
	// RUBYOPT=-rstormhost_loader
	// PYTHONDONTWRITEBYTECODE=1
}
