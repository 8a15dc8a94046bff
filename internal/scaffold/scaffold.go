// Package scaffold writes a new project: a word count with one bolt, its input
// and its tests.
package scaffold

import (
	"bytes"
	"cmp"
	"embed"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"text/template"

	"github.com/stormhost/stormhost/resources"
)

//go:embed templates
var templates embed.FS

// A Language is one that a project's bolt can be written in.
type Language struct {
	Name    string
	Command []string // runs the bolt, from the project's folder
	Adapter string   // a copy lies in the project, where editors and Apache Storm find it
}

// Languages lists every language, the default first.
var Languages = []Language{
	{"python", []string{"python3", "split.py"}, "storm.py"},
	{"node", []string{"node", "split.js"}, "storm.js"},
	{"ruby", []string{"ruby", "split.rb"}, "storm.rb"},
	{"go", []string{"go", "run", "."}, ""},
}

// A Project is what to write, and where.
type Project struct {
	Language
	Dir string

	// A Go project requires this Version of stormhost's module, and takes it from
	// the folder Source if that is set.
	Version, Source string
}

// Write creates the project and returns the names of its files. If any of them
// exists, it writes nothing.
func (p Project) Write() ([]string, error) {
	files, err := p.render()
	if err != nil {
		return nil, err
	}
	names := slices.Sorted(maps.Keys(files))
	taken := slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		_, err := os.Lstat(filepath.Join(p.Dir, name))
		return err != nil
	})
	if len(taken) > 0 {
		return nil, fmt.Errorf("%s already holds %s, so nothing was written", p.Dir, strings.Join(taken, ", "))
	}
	if err := os.MkdirAll(p.Dir, 0o777); err != nil {
		return nil, err
	}
	for _, name := range names {
		if err := create(filepath.Join(p.Dir, name), files[name]); err != nil {
			return nil, err
		}
	}
	return names, nil
}

func create(path string, content []byte) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	_, err = file.Write(content)
	return errors.Join(err, file.Close())
}

func (p Project) render() (map[string][]byte, error) {
	set, err := template.New("").Funcs(template.FuncMap{"join": strings.Join}).
		ParseFS(templates, "templates/common/*", "templates/"+p.Name+"/*")
	if err != nil {
		return nil, err
	}
	files := map[string][]byte{}
	for _, t := range set.Templates() {
		var content bytes.Buffer
		if err := t.Execute(&content, p); err != nil {
			return nil, err
		}
		files[strings.TrimSuffix(t.Name(), ".tmpl")] = content.Bytes()
	}
	if source, ok := resources.Adapter(p.Adapter); ok {
		files[p.Adapter] = source
	}
	return files, nil
}

// Topology returns the topology's name: the folder's, as far as Storm allows it.
func (p Project) Topology() (string, error) {
	dir, err := filepath.Abs(p.Dir)
	unfitForName := regexp.MustCompile(`[^A-Za-z0-9_-]+`)
	return cmp.Or(strings.Trim(unfitForName.ReplaceAllString(filepath.Base(dir), "-"), "-"), "wordcount"), err
}
