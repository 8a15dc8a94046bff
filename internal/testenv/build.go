package testenv

import (
	"fmt"
	"io/fs"
	"os/exec"
	"path"
	"path/filepath"
	"strings"
	"sync"
	"testing"
)

// Stormhost returns the path of the stormhost binary, built from the checkout.
func Stormhost(t testing.TB) string {
	t.Helper()
	return Binary(t, "cmd/stormhost")
}

// Binary is [Build] for tests.
func Binary(t testing.TB, pkg string) string {
	t.Helper()
	return must(t, func() (string, error) { return Build(pkg) })
}

var builds sync.Map // from a package to its func() (string, error)

// Build builds a main package, named by its folder within the module, and
// returns the binary's path. Processes share the binary, and it is linked
// again only when its source has changed.
func Build(pkg string) (string, error) {
	once, _ := builds.LoadOrStore(pkg, sync.OnceValues(func() (string, error) { return build(pkg) }))
	return once.(func() (string, error))()
}

func build(pkg string) (string, error) {
	root, err := moduleRoot()
	if err != nil {
		return "", err
	}
	dependOnSource(root)
	name := path.Base(pkg)
	dir, err := locked("bin", []string{root, pkg}, func(dir string) error {
		return run(root, "env", "CGO_ENABLED=0", "go", "build", "-buildvcs=false", "-o", filepath.Join(dir, name), "./"+pkg)
	})
	return filepath.Join(dir, name), err
}

var moduleRoot = sync.OnceValues(func() (string, error) {
	out, err := exec.Command("go", "list", "-f", "{{.Dir}}", "-m", "github.com/stormhost/stormhost").Output()
	if err != nil {
		return "", fmt.Errorf("finding the stormhost checkout from the working directory: %w", err)
	}
	return strings.TrimSpace(string(out)), nil
})

// dependOnSource lists the module's folders. "go test" notes what a test
// opens, and would otherwise repeat a cached result after the binary changed.
func dependOnSource(root string) {
	_ = filepath.WalkDir(root, func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && name != root && strings.HasPrefix(entry.Name(), ".") {
			return fs.SkipDir
		}
		return nil
	})
}
