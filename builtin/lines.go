package builtin

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/stormhost/stormhost/topology"
)

// Lines is a spout that emits the lines of files or of stdin, tracked, and ends
// with them. It unzips gzip, and drops a byte order mark and the line's ending.
// A line that it cannot read fails the run, with an error that says where it is.
//
// Only the spout's first task reads.
type Lines struct {
	// Path is a file, a glob in which ** matches any folders, or "-" for stdin.
	Path string `yaml:"path" required:"true" doc:"A file, a glob, or - for stdin."`
	// Format is "text", the default, for a line as one value; "jsonl" for the
	// declared outputs from an object or an array; or "dead-letters" for the
	// tuples in a file of those.
	Format string `yaml:"format" enum:"text,jsonl,dead-letters" doc:"What a line holds. The default is text."`
	// Encoding is that of files without a byte order mark. Empty means UTF-8.
	Encoding string `yaml:"encoding" doc:"Such as latin1 or utf-16le. The default is utf-8."`
	// KeepBlank emits lines of text that are empty or all spaces and tabs.
	KeepBlank bool `yaml:"keep_blank" doc:"Emit blank lines of text too."`
	// Rate is the most lines a second. Zero is no limit.
	Rate float64 `yaml:"rate" doc:"The most lines a second."`
	// Follow waits for more lines and for new files, through rotation and
	// truncation, instead of ending.
	Follow bool `yaml:"follow" doc:"Wait for more lines and new files, through rotation and truncation."`

	dir string
}

func (l *Lines) reading() reading {
	return reading{Format: l.Format, Encoding: l.Encoding, KeepBlank: l.KeepBlank, Rate: l.Rate}
}

// Prepare implements [Options].
func (l *Lines) Prepare(dir string) error {
	l.dir = dir
	if _, err := l.reading().compile(); err != nil {
		return err
	}
	_, err := l.files()
	return err
}

// Outputs returns "line", except for JSON lines, whose fields must be declared.
// Those of dead letters may be.
func (l *Lines) Outputs(declared []string) []string { return l.reading().outputs(declared) }

// Run implements [topology.Component].
func (l *Lines) Run(ctx context.Context, task topology.Task) error {
	if l.Follow && l.Path != standardStream {
		return runReader(ctx, task, l.reading(), func(r reader) *follower { return &follower{reader: r, options: l} })
	}
	return runReader(ctx, task, l.reading(), func(r reader) *linesSpout { return &linesSpout{reader: r, options: l} })
}

// files returns what Path names now, in order. Only a follower may find nothing.
func (l *Lines) files() ([]string, error) {
	switch l.Path {
	case "":
		return nil, errors.New(`path is missing: give a file, a glob, or "-" for stdin`)
	case standardStream:
		return []string{standardStream}, nil
	}
	path := resolve(l.dir, l.Path)
	info, err := os.Stat(path)
	switch {
	case err == nil && info.IsDir():
		return nil, fmt.Errorf("%s is a folder; use a glob such as %q, or the spout dir", path, filepath.Join(l.Path, "*"))
	case err == nil:
		return []string{path}, nil
	case strings.ContainsAny(l.Path, globMarks):
		return l.glob()
	case !errors.Is(err, fs.ErrNotExist):
		return nil, err
	case l.Follow:
		return nil, nil
	default:
		return nil, fmt.Errorf("%s: %w", path, fs.ErrNotExist)
	}
}

const globMarks = "*?[{"

// splitGlob returns the folder that the glob starts from, and the rest of it.
func (l *Lines) splitGlob() (base, pattern string) {
	base, pattern = doublestar.SplitPattern(filepath.Clean(l.Path))
	return resolve(l.dir, base), pattern
}

func (l *Lines) glob() ([]string, error) {
	base, pattern := l.splitGlob()
	names, err := doublestar.Glob(os.DirFS(base), pattern,
		doublestar.WithFilesOnly(), doublestar.WithNoHidden(), doublestar.WithFailOnIOErrors())
	if err == nil && len(names) == 0 && !l.Follow {
		err = fs.ErrNotExist
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", filepath.Join(base, pattern), err)
	}
	for i, name := range names {
		names[i] = filepath.Join(base, name)
	}
	slices.Sort(names)
	return slices.Compact(names), nil
}

// A linesSpout reads files to their end, one after another.
type linesSpout struct {
	reader
	options *Lines
	paths   []string // still to be opened
	feed    *feed

	// In bytes. The total is 0 if an input is a pipe.
	total, finished, reported int64
}

func (s *linesSpout) Open(_ context.Context, _ *topology.Info, out topology.Emitter) (err error) {
	if s.paths, err = s.options.files(); err != nil {
		return err
	}
	if s.total = totalSize(s.paths); s.total > 0 {
		out.Metric(topology.MetricProgressTotal, float64(s.total))
	}
	return s.advance()
}

// totalSize returns the size of all the files, or 0 if one has none.
func totalSize(paths []string) (total int64) {
	for _, path := range paths {
		info, err := os.Stat(path)
		if path == standardStream {
			info, err = os.Stdin.Stat()
		}
		if err != nil || !info.Mode().IsRegular() {
			return 0
		}
		total += info.Size()
	}
	return total
}

// advance opens the next file, or returns io.EOF.
func (s *linesSpout) advance() (err error) {
	if s.feed != nil {
		s.finished += s.feed.offset
		s.feed.close()
	}
	if s.feed = nil; len(s.paths) == 0 {
		return io.EOF
	}
	s.feed, err = s.open(s.paths[0])
	s.paths = s.paths[1:]
	return err
}

func (s *linesSpout) Next(ctx context.Context, out topology.Emitter) error {
	if ok, err := s.ready(ctx); !ok || err != nil {
		return err
	}
	for {
		tuple, err := s.feed.next()
		s.reportProgress(out)
		switch {
		case tuple != nil:
			return s.emit(out, tuple, s)
		case err == nil:
			return ctx.Err()
		case !errors.Is(err, io.EOF):
			return err
		}
		if err := s.advance(); err != nil {
			return err
		}
	}
}

func (s *linesSpout) reportProgress(out topology.Emitter) {
	const steps = 1000
	done := min(s.finished+s.feed.consumed(), s.total)
	if done > s.reported && (done-s.reported > s.total/steps || done == s.total) {
		s.reported = done
		out.Metric(topology.MetricProgressDone, float64(done))
	}
}

func (s *linesSpout) Close() error {
	if s.feed != nil {
		s.feed.close()
	}
	return nil
}
