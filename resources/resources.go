// Package resources holds stormhost's own adapters, storm.py, storm.js and
// storm.rb, and makes a child process find them when its script has none.
//
// [Install] writes the files to a folder of the host's, and [Environ] gives the
// variables that point a child at that folder. The user's own adapter always
// wins, and nothing is written beside the user's scripts. Each adapter is one
// self-contained file that also runs on Apache Storm; [Adapter] returns it.
package resources

import (
	"embed"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

//go:embed storm.py storm.js storm.rb loaders/python.py loaders/node.js loaders/ruby.rb
var files embed.FS

// Where Install puts the loaders. searchDir goes on Python's and Ruby's search
// paths, so it holds nothing but their loaders.
const (
	searchDir  = "path"
	nodeLoader = "loader.js"
	rubyLoader = "stormhost_loader"
)

// Names returns the file names of the adapters.
func Names() []string {
	return []string{"storm.py", "storm.js", "storm.rb"}
}

// Adapter returns the source of the adapter with the given file name, and
// whether that is one of [Names].
func Adapter(name string) ([]byte, bool) {
	if !slices.Contains(Names(), name) {
		return nil, false
	}
	source, err := files.ReadFile(name)
	return source, err == nil
}

// Install writes the adapters and their loaders under dir, which it creates if
// need be. Children run this code, so other users must not be able to write to dir.
func Install(dir string) error {
	if err := install(dir); err != nil {
		return fmt.Errorf("install the adapters: %w", err)
	}
	return nil
}

func install(dir string) error {
	if strings.ContainsRune(dir, os.PathListSeparator) {
		return fmt.Errorf("%q cannot go on a search path: its name holds %q", dir, os.PathListSeparator)
	}
	if err := os.MkdirAll(filepath.Join(dir, searchDir), 0o750); err != nil {
		return err
	}
	targets := map[string]string{
		"loaders/python.py": filepath.Join(searchDir, "storm.py"),
		"loaders/ruby.rb":   filepath.Join(searchDir, rubyLoader+".rb"),
		"loaders/node.js":   nodeLoader,
	}
	for _, name := range Names() {
		targets[name] = name
	}
	for name, target := range targets {
		source, err := files.ReadFile(name)
		if err != nil {
			return err
		}
		if err := os.WriteFile(filepath.Join(dir, target), source, 0o600); err != nil {
			return err
		}
	}
	// Without this, a package.json further up could make Node read them as ES modules.
	return os.WriteFile(filepath.Join(dir, "package.json"), []byte(`{"type":"commonjs"}`), 0o600)
}

// Environ returns the NAME=value entries with which a child finds the adapters
// that [Install] wrote to dir, an absolute path. getenv reads the environment
// that the child would have otherwise; its values are kept, ahead of ours.
//
// Python is also told not to write __pycache__ folders, unless the user has
// given them a place with PYTHONPYCACHEPREFIX.
func Environ(dir string, getenv func(string) string) []string {
	extend := func(name, separator, value string) string {
		if own := getenv(name); own != "" {
			value = own + separator + value
		}
		return name + "=" + value
	}
	search, list := filepath.Join(dir, searchDir), string(os.PathListSeparator)
	nodePath := strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(filepath.Join(dir, nodeLoader))
	env := []string{
		extend("PYTHONPATH", list, search),
		extend("NODE_OPTIONS", " ", `--require "`+nodePath+`"`),
		// RUBYOPT cannot quote a space, so the folder goes in RUBYLIB.
		extend("RUBYLIB", list, search),
		extend("RUBYOPT", " ", "-r"+rubyLoader),
	}
	if getenv("PYTHONPYCACHEPREFIX") == "" {
		env = append(env, "PYTHONDONTWRITEBYTECODE=1")
	}
	return env
}
