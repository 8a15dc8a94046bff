package builtin

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/stormhost/stormhost/topology"
)

// ReaderOf returns the [Lines] or [Dir] spout of t that would read what is written
// to the file at path, or nil. The file need not exist yet. A run that writes to
// such a file spoils its own input, and may never get to the end of it.
func ReaderOf(t *topology.Topology, path string) *topology.Node {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return nil // A terminal or a pipe keeps nothing.
	}
	for _, n := range t.Nodes {
		if spout, ok := n.Component.(interface{ reads(path string) bool }); ok && spout.reads(path) {
			return n
		}
	}
	return nil
}

func (l *Lines) reads(path string) bool {
	if l.Path == standardStream {
		return isStdin(path)
	}
	own := resolve(l.dir, l.Path)
	if _, err := os.Stat(own); err == nil || !strings.ContainsAny(l.Path, globMarks) {
		return sameFile(own, path)
	}
	base, pattern := l.splitGlob()
	name, inside := below(base, path)
	return inside && (!isHidden(name) || isHidden(pattern)) && doublestar.MatchUnvalidated(pattern, name)
}

func (d *Dir) reads(path string) bool {
	name, inside := below(d.root(), path)
	pattern := d.glob()
	return inside && (!isHidden(name) || isHidden(pattern)) && !isDone(name) && doublestar.MatchUnvalidated(pattern, name)
}

// isHidden reports whether a part of a path or of a glob starts with a dot.
func isHidden(name string) bool { return strings.Contains("/"+name, "/.") }

// below returns the path from a folder to a file in its tree.
func below(dir, path string) (name string, inside bool) {
	name, err := filepath.Rel(canonical(dir), canonical(path))
	return name, err == nil && filepath.IsLocal(name)
}

// canonical spells a path without links, as far as it exists.
func canonical(path string) string {
	path, _ = filepath.Abs(path) // It fails only without a working directory.
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	if dir, err := filepath.EvalSymlinks(filepath.Dir(path)); err == nil {
		return filepath.Join(dir, filepath.Base(path))
	}
	return path
}

func sameFile(a, b string) bool {
	first, errFirst := os.Stat(a)
	second, errSecond := os.Stat(b)
	if errFirst != nil || errSecond != nil {
		return canonical(a) == canonical(b)
	}
	return os.SameFile(first, second)
}

func isStdin(path string) bool {
	stdin, errStdin := os.Stdin.Stat()
	file, errFile := os.Stat(path)
	return errStdin == nil && errFile == nil && os.SameFile(stdin, file)
}
