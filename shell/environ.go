package shell

import (
	"fmt"
	"os"
	"reflect"

	"github.com/stormhost/stormhost/resources"
	"github.com/stormhost/stormhost/topology"
)

// environ returns a child's environment, in which a later entry wins.
func (c *Cmd) environ(inherited []string, conf topology.Config, adapters string) []string {
	own := map[string]string{}
	if common := reflect.ValueOf(conf[topology.KeyEnvironment]); common.Kind() == reflect.Map {
		for name, value := range common.Seq2() {
			own[fmt.Sprint(name)] = fmt.Sprint(value)
		}
	}
	getenv := func(name string) string {
		if value, ok := own[name]; ok {
			return value
		}
		return os.Getenv(name)
	}
	for name, value := range c.Env {
		if name == "PATH" && getenv(name) != "" {
			value = getenv(name) + string(os.PathListSeparator) + value
		}
		own[name] = value
	}
	for name, value := range own {
		inherited = append(inherited, name+"="+value)
	}
	return append(inherited, resources.Environ(adapters, getenv)...)
}
