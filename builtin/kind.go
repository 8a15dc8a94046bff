// Package builtin has ready-made spouts and bolts. Kafka's are in a package of
// their own, so that a program which needs none does not link its client.
//
// Each is a struct of options that is a [topology.Component]; its yaml tags name
// the keys of "with" in a topology file. The options must not change during a
// run. All are ordinary Go spouts and bolts, so they also run as children.
package builtin

import (
	"path/filepath"

	"github.com/stormhost/stormhost/topology"
)

// Options are the settings of a builtin, and the component that they describe.
type Options interface {
	topology.Component
	// Prepare checks the options, and makes dir the folder that relative paths
	// start from. It changes no exported field. Without it, paths start from the
	// working directory and mistakes are reported when the run starts.
	//
	// The error for an input or a folder that is not there wraps [io/fs.ErrNotExist].
	Prepare(dir string) error
	// Outputs returns the fields that the component emits unless as many others are
	// declared. A bolt is given those of its input, and a spout those declared. Nil
	// means that it emits nothing, or that only the user can know.
	Outputs(given []string) []string
}

// A Kind is a builtin as a topology file names it.
type Kind struct {
	Name    string
	IsSpout bool
	New     func() Options // returns a pointer to a zero struct
}

// Kinds returns the builtins of this package.
func Kinds() []Kind {
	return []Kind{
		{Name: "lines", IsSpout: true, New: func() Options { return new(Lines) }},
		{Name: "dir", IsSpout: true, New: func() Options { return new(Dir) }},
		{Name: "test-words", IsSpout: true, New: func() Options { return new(TestWords) }},
		{Name: "count", New: func() Options { return new(Count) }},
		{Name: "print", New: func() Options { return new(Print) }},
		{Name: "report", New: func() Options { return new(Report) }},
		{Name: "log-info", New: func() Options { return new(LogInfo) }},
		{Name: "test-word-counter", New: func() Options { return new(TestWordCounter) }},
	}
}

// standardStream is the path of stdin and stdout.
const standardStream = "-"

func resolve(dir, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}
