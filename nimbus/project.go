package nimbus

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/stormhost/stormhost/shell"
	"github.com/stormhost/stormhost/topology"
)

// A project is the user's files in a jar. They keep their places relative to
// each other, so that relative paths mean the same on the nodes.
type project struct {
	roots    []string          // the files and folders that are shipped, each at its place
	top      string            // the folder that holds them all, and becomes resources/
	excluded []os.FileInfo     // what the user keeps out
	leftOut  map[string]reason // what was passed over
	jar      *jarContents
}

// gather adds the files of t's commands to jar.
func gather(t *topology.Topology, opts Options, jar *jarContents) (*project, error) {
	p := &project{jar: jar, leftOut: map[string]reason{}}
	for _, file := range opts.Exclude {
		info, err := os.Stat(file)
		if err != nil {
			return nil, fmt.Errorf("cannot exclude it: %w", err)
		}
		p.excluded = append(p.excluded, info)
	}
	var needed []string
	for _, n := range t.Nodes {
		if cmd, ok := n.Component.(*shell.Cmd); ok {
			p.reach(resolve(cmd.Dir))
			needed = append(needed, p.needs(cmd)...)
		}
	}
	needed = slices.DeleteFunc(needed, p.isExcluded)
	for _, file := range opts.Include {
		needed = append(needed, place(file))
	}
	for _, root := range needed {
		if err := p.addRoot(root); err != nil {
			return nil, err
		}
	}
	for _, root := range p.roots {
		if err := p.add(root, nil); err != nil {
			return nil, err
		}
	}
	return p, nil
}

// needs returns a command's folder, and the files that it names by a relative
// path. A script outside the folder brings its own, for what it imports.
func (p *project) needs(cmd *shell.Cmd) []string {
	dir := resolve(cmd.Dir)
	roots := []string{dir}
	for i := range cmd.Args {
		_, path := pathIn(cmd.Args, i)
		file := filepath.Join(dir, path)
		if filepath.IsAbs(path) || !isFile(file) || p.blocked(dir, path) || secret(resolve(file)) || p.isExcluded(resolve(file)) {
			continue
		}
		if !filepath.IsLocal(path) && slices.Contains([]string{".py", ".js", ".mjs", ".cjs", ".rb", ".php", ".pl"}, filepath.Ext(file)) {
			roots = append(roots, filepath.Dir(file))
		}
		roots = append(roots, file)
	}
	return roots
}

var optionPrefix = lazyPattern(`^(--?[\w-]+=)|^(-[A-Za-z])[./]`)

// pathIn splits a word of a command into an option, as in --model=m.bin or
// -I../lib, and what may be a path. A program from the PATH is neither.
func pathIn(args []string, i int) (option, path string) {
	if i == 0 && !strings.Contains(args[0], "/") {
		return "", ""
	}
	if match := optionPrefix().FindStringSubmatch(args[i]); match != nil {
		option = match[1] + match[2]
	}
	return option, args[i][len(option):]
}

func (p *project) addRoot(root string) error {
	if slices.Contains(p.roots, root) {
		return nil
	}
	target := resolve(root)
	if home, _ := os.UserHomeDir(); target == filepath.Dir(target) || home != "" && within(target, resolve(home)) {
		return fmt.Errorf("the jar would hold all of %s; move the scripts into a folder of their own", target)
	}
	p.roots = append(p.roots, root)
	if isFile(root) {
		root = filepath.Dir(root)
	}
	p.reach(root)
	return nil
}

// reach widens top to hold a folder.
func (p *project) reach(dir string) {
	if p.top == "" {
		p.top = dir
	}
	for !within(p.top, dir) {
		p.top = filepath.Dir(p.top)
	}
}

// add ships a root, or what it finds in the folders above. A jar cannot hold a
// link, so it gets a copy of the target.
func (p *project) add(file string, above []os.FileInfo) error {
	isRoot := len(above) == 0
	if !isRoot && slices.Contains(p.roots, file) {
		return nil // it has its own turn
	}
	if why := p.judge(file); !isRoot && why != wanted {
		p.leftOut[file] = why
		return nil
	}
	info, err := os.Stat(file)
	switch {
	case err != nil:
		return fmt.Errorf("cannot ship it: %w", err)
	case !info.IsDir():
		return p.jar.addFile(p.name(file), file)
	case containsFile(above, info):
		p.leftOut[file] = unwanted
		return nil
	}
	entries, err := os.ReadDir(file)
	if err != nil {
		return err
	}
	p.jar.folders[p.name(file)] = true
	for _, entry := range entries {
		if err := p.add(filepath.Join(file, entry.Name()), append(above, info)); err != nil {
			return err
		}
	}
	return nil
}

// name returns where in the jar a file under top belongs.
func (p *project) name(file string) string {
	name, _ := filepath.Rel(p.top, file) // both are absolute
	return filepath.ToSlash(name)
}

// locate returns a command as the nodes run it, and those of its paths that
// lead somewhere here but not in the jar.
func (p *project) locate(cmd *shell.Cmd) (l *launcher, missing []string, err error) {
	dir := resolve(cmd.Dir)
	l = &launcher{dir: p.name(dir), args: slices.Clone(cmd.Args)}
	for i := range cmd.Args {
		option, path := pathIn(cmd.Args, i)
		file := filepath.Join(dir, path)
		if filepath.IsAbs(path) {
			file = p.find(path)
		}
		switch shipped := p.jar.has(p.name(file)); {
		case path == "" || !exists(file):
		case shipped && filepath.IsAbs(path):
			relative, _ := filepath.Rel(dir, file) // both are absolute
			l.args[i] = option + "./" + relative
		case shipped:
		case isFile(file) && (!filepath.IsAbs(path) || p.holds(file)):
			return nil, nil, fmt.Errorf("its command names %s, which is left out of the jar as private or local; "+
				"name what the nodes have, or include it", path)
		case isFile(file) || !filepath.IsAbs(path) && file != dir:
			missing = append(missing, path)
		}
	}
	for _, value := range cmd.Env {
		for _, path := range filepath.SplitList(value) {
			if file := filepath.Join(dir, path); strings.HasPrefix(path, ".") && exists(file) && !p.jar.has(p.name(file)) {
				missing = append(missing, path)
			}
		}
	}
	slices.Sort(missing)
	return l, slices.Compact(missing), nil
}

// find returns an absolute path as a root knows it, whichever links lead there.
func (p *project) find(path string) string {
	if path = filepath.Clean(path); p.holds(path) || path == filepath.Dir(path) {
		return path
	}
	return resolve(filepath.Join(p.find(filepath.Dir(path)), filepath.Base(path)))
}

func (p *project) holds(file string) bool {
	return slices.ContainsFunc(p.roots, func(root string) bool { return within(root, file) })
}

// resolve returns a file's absolute path without links, as far as it exists. A
// child's ".." starts from that path, not from the one that led to its folder.
func resolve(file string) string {
	file, _ = filepath.Abs(file) // without a working directory it is then not found
	if target, err := filepath.EvalSymlinks(file); err == nil {
		return target
	}
	return file
}

// place is [resolve], except that a link stays where it is.
func place(file string) string {
	file, _ = filepath.Abs(file)
	return filepath.Join(resolve(filepath.Dir(file)), filepath.Base(file))
}

func within(dir, file string) bool {
	relative, err := filepath.Rel(dir, file)
	return err == nil && filepath.IsLocal(relative)
}

func exists(file string) bool {
	_, err := os.Stat(file)
	return err == nil
}

func isFile(file string) bool {
	info, err := os.Stat(file)
	return err == nil && info.Mode().IsRegular()
}
