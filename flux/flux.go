// Package flux turns a YAML file or a streamparse project into a topology.
//
// The YAML is Apache Storm's Flux format, plus short keys that stand in for Java
// classes; both forms mix in one file. [Load] also finds each component's script
// and interpreter, and reports every mistake at once, each with its place. It
// runs no component, though loading a streamparse project imports its Python.
package flux

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/stormhost/stormhost/builtin"
	"github.com/stormhost/stormhost/topology"
)

// Options say how a project is loaded. The zero value serves most.
type Options struct {
	// Values fill ${name}, and win over those of the Java properties file that
	// Filter names. The environment fills ${ENV-NAME}.
	Values map[string]string
	Filter string
	// A placeholder with no value is a mistake. As in Flux, it stays as written
	// instead if there is a Filter or, for ${ENV-NAME}, if EnvFilter is set.
	EnvFilter bool

	// Config overrides the topology's own.
	Config topology.Config
	// Name picks one of a streamparse project's topologies, or renames a file's.
	Name string
	// Environment picks one of a streamparse project's envs.
	Environment string

	// Resources is where children start, in place of the folder of their script.
	Resources string
	// Python is an interpreter or a virtualenv. It serves the commands python,
	// python3 and streamparse_run. The default is an active virtualenv, then the
	// project's .venv, then the PATH.
	Python string
	// Lookup says what has to exist on this machine.
	Lookup Lookup
	// ReadOnly is for a topology that will not be run: the log folder of a
	// streamparse project is then not made.
	ReadOnly bool

	// Kinds are builtins beyond [builtin.Kinds], such as Kafka's.
	Kinds []builtin.Kind
}

// A Lookup says how much of a project is looked for.
type Lookup int

// The lookups.
const (
	// LookupAll is for running the topology here.
	LookupAll Lookup = iota
	// LookupScripts is for running it elsewhere: scripts must exist, inputs need
	// not, and programs stay as they are written.
	LookupScripts
	// LookupNothing is for drawing or checking its shape alone.
	LookupNothing
)

// A Project is a valid topology and what is known of where it came from.
type Project struct {
	Topology *topology.Topology
	Dir      string // the absolute path of the file's or the project's folder
	// Files are the absolute paths of the YAML and properties files that were read.
	Files []string

	// Warnings are about what is allowed but unlikely to be meant.
	Warnings []string
	// Streamparse is nil unless this is a streamparse project.
	Streamparse *Streamparse
}

// defaultFiles are what a folder is searched for.
var defaultFiles = []string{"topology.yaml", "topology.yml"}

// Load reads a YAML file, a folder that holds topology.yaml, or a streamparse
// project, given as its folder, its config file or one of its topologies. ctx
// bounds the import of a streamparse topology.
func Load(ctx context.Context, path string, opts Options) (*Project, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", path, errors.Unwrap(err))
	}
	if !info.IsDir() {
		return loadFile(ctx, path, opts)
	}
	for _, name := range defaultFiles {
		if file := filepath.Join(path, name); exists(file) && !asksForStreamparse(path, opts) {
			return loadYAML(file, opts)
		}
	}
	if isStreamparse(path) {
		return loadStreamparse(ctx, filepath.Join(path, streamparseConfig), opts)
	}
	return nil, noTopology(path)
}

func loadFile(ctx context.Context, path string, opts Options) (*Project, error) {
	if config := configOfTopology(path); config != "" {
		opts.Name = strings.TrimSuffix(filepath.Base(path), ".py")
		return loadStreamparse(ctx, config, opts)
	}
	switch extension := strings.ToLower(filepath.Ext(path)); {
	case isStreamparseConfig(path):
		return loadStreamparse(ctx, path, opts)
	case extension == ".clj" || extension == ".java" || extension == ".jar":
		return nil, needsJVM(path)
	case isScript(path):
		return nil, fmt.Errorf("%s is a script, not a topology file; to run one bolt, give its command after --", path)
	}
	return loadYAML(path, opts)
}

func noTopology(dir string) error {
	var files []string
	entries, _ := os.ReadDir(dir) // Only for the hint.
	for _, entry := range entries {
		if name := entry.Name(); strings.HasSuffix(name, ".yaml") || strings.HasSuffix(name, ".yml") {
			files = append(files, filepath.Join(dir, name))
		}
	}
	problem := fmt.Sprintf("%s holds no topology.yaml, nor the config.json of a streamparse project", dir)
	if len(files) > 0 {
		return fmt.Errorf("%s; name one of its files: %s", problem, strings.Join(files, ", "))
	}
	for _, build := range []string{"pom.xml", "build.gradle", "project.clj"} {
		if exists(filepath.Join(dir, build)) {
			return fmt.Errorf("%s; %s", problem, portingAdvice)
		}
	}
	return errors.New(problem)
}

const portingAdvice = "to run the spouts and bolts of a Java or Clojure topology, describe it in YAML, as docs/from-java.md shows"

func needsJVM(path string) error { return fmt.Errorf("%s needs a JVM; %s", path, portingAdvice) }

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func isDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

func sameFile(a, b string) bool {
	first, errA := os.Stat(a)
	second, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(first, second)
}

// under resolves a path that a file in dir gives.
func under(dir, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}

// absolute fails only if the working directory is gone, which whatever then uses
// the path will report.
func absolute(path string) string {
	if abs, err := filepath.Abs(path); err == nil {
		return abs
	}
	return path
}
