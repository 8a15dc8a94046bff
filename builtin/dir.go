package builtin

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/stormhost/stormhost/topology"
)

// Dir is a spout that watches a tree of folders, and reads each file as [Lines]
// would. It renames a file to NAME.done.<milliseconds> once the file is complete
// and every line is acked or saved as a dead letter, even with 0 ackers. A file
// that is not renamed is read from its start by the next run.
//
// A file that cannot be read or renamed is reported and left alone; the others
// go on, and the run fails at its end. Only the spout's first task reads.
type Dir struct {
	// Path is the tree's root.
	Path string `yaml:"path" required:"true" doc:"The folder to watch, with all folders below it."`
	// Pattern is a glob for a file's name or, if it has a slash, for its path
	// below the root. Empty matches all. Hidden files and folders are passed over,
	// unless a part of the pattern starts with a dot.
	Pattern string `yaml:"pattern" doc:"A glob for the files' names, such as *.txt. The default is all files."`
	// Settle is how long a file must stay unchanged to count as complete; zero
	// means 2 s. On Linux it must also not be open for writing.
	Settle time.Duration `yaml:"settle" doc:"How long a file must stay unchanged to count as complete. The default is 2s."`
	// Follow, if false, ends the spout after the files that it finds at its start.
	Follow *bool `yaml:"follow" doc:"false ends the spout after the files that are there at its start."`

	// These are as in [Lines].
	Format    string  `yaml:"format" enum:"text,jsonl,dead-letters" doc:"What a line holds. The default is text."`
	Encoding  string  `yaml:"encoding" doc:"Such as latin1 or utf-16le. The default is utf-8."`
	KeepBlank bool    `yaml:"keep_blank" doc:"Emit blank lines of text too."`
	Rate      float64 `yaml:"rate" doc:"The most lines a second."`

	dir string
}

func (d *Dir) reading() reading {
	return reading{Format: d.Format, Encoding: d.Encoding, KeepBlank: d.KeepBlank, Rate: d.Rate}
}

func (d *Dir) root() string          { return resolve(d.dir, d.Path) }
func (d *Dir) settle() time.Duration { return cmp.Or(d.Settle, defaultSettle) }
func (d *Dir) follows() bool         { return d.Follow == nil || *d.Follow }

// Prepare implements [Options].
func (d *Dir) Prepare(dir string) error {
	d.dir = dir
	if _, err := d.reading().compile(); err != nil {
		return err
	}
	return d.check()
}

func (d *Dir) check() error {
	switch {
	case d.Path == "":
		return errors.New("path is missing: give the folder to watch")
	case !doublestar.ValidatePattern(d.Pattern):
		return fmt.Errorf("pattern %q is not a valid glob", d.Pattern)
	case d.Settle < 0:
		return fmt.Errorf("settle must be positive, not %s", d.Settle)
	}
	info, err := os.Stat(d.root())
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return fmt.Errorf("folder %s: %w", d.root(), fs.ErrNotExist)
	case err == nil && !info.IsDir():
		return fmt.Errorf("%s is not a folder; for one file, use the spout lines", d.root())
	}
	return err
}

// Outputs is as for [Lines].
func (d *Dir) Outputs(declared []string) []string { return d.reading().outputs(declared) }

// Run implements [topology.Component].
func (d *Dir) Run(ctx context.Context, task topology.Task) error {
	return runReader(ctx, task, d.reading(), func(r reader) *dirSpout { return &dirSpout{reader: r, options: d} })
}

// glob returns Pattern as a glob for paths below the root.
func (d *Dir) glob() string {
	pattern := cmp.Or(strings.TrimPrefix(d.Pattern, "./"), "*")
	if !strings.Contains(pattern, "/") {
		return "**/" + pattern
	}
	return pattern
}

// walk calls visit for each file that is to be read, in order, and with an error
// for each folder that cannot be listed. It follows no links to folders.
func (d *Dir) walk(visit func(path string, err error)) {
	root, pattern := d.root(), d.glob()
	wantsHidden := isHidden(pattern)
	// The function returns no error but SkipDir.
	_ = fs.WalkDir(os.DirFS(root), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			visit(filepath.Join(root, name), err)
		case name != "." && entry.Name()[0] == '.' && !wantsHidden:
			if entry.IsDir() {
				return fs.SkipDir
			}
		case !entry.IsDir() && !isDone(name) && doublestar.MatchUnvalidated(pattern, name):
			visit(filepath.Join(root, name), nil)
		}
		return nil
	})
}

const doneMark = ".done."

func isDone(name string) bool {
	stem := strings.TrimRight(name, "0123456789")
	return stem != name && strings.HasSuffix(stem, doneMark)
}
