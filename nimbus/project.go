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
	roots    []string // the absolute files and folders that are shipped
	top      string   // the folder that holds them all, and becomes resources/
	excluded []os.FileInfo
	jar      *jarContents
	leftOut  []string
}

// gather adds the files of t's commands to jar.
func gather(t *topology.Topology, opts Options, jar *jarContents) (*project, error) {
	p := &project{jar: jar}
	for _, file := range opts.Exclude {
		info, err := os.Stat(file)
		if err != nil {
			return nil, fmt.Errorf("cannot exclude it: %w", err)
		}
		p.excluded = append(p.excluded, info)
	}
	wanted := slices.Clone(opts.Include)
	for _, n := range t.Nodes {
		if cmd, ok := n.Component.(*shell.Cmd); ok {
			wanted = append(wanted, needs(cmd)...)
		}
	}
	for _, root := range wanted {
		if err := p.addRoot(root); err != nil {
			return nil, err
		}
	}
	for _, root := range p.roots {
		if err := p.add(root, nil); err != nil {
			return nil, err
		}
	}
	slices.Sort(p.leftOut)
	p.leftOut = slices.DeleteFunc(slices.Compact(p.leftOut), func(file string) bool { return slices.Contains(p.roots, file) })
	return p, nil
}

// needs returns a command's folder, and what its arguments name outside that.
// A script brings its own folder, for what it imports.
func needs(cmd *shell.Cmd) []string {
	roots := []string{cmd.Dir}
	for _, arg := range cmd.Args {
		file := filepath.Join(cmd.Dir, arg)
		if filepath.IsAbs(arg) || filepath.IsLocal(arg) || !isFile(file) || inUnwanted(cmd.Dir, arg) {
			continue
		}
		if slices.Contains([]string{".py", ".js", ".mjs", ".cjs", ".rb", ".php", ".pl"}, filepath.Ext(file)) {
			file = filepath.Dir(file)
		}
		roots = append(roots, file)
	}
	return roots
}

func (p *project) addRoot(root string) error {
	root, err := filepath.Abs(root)
	if err != nil || slices.Contains(p.roots, root) {
		return err
	}
	if home, _ := os.UserHomeDir(); root == filepath.Dir(root) || home != "" && within(root, home) {
		return fmt.Errorf("the jar would hold all of %s; move the scripts into a folder of their own", root)
	}
	p.roots = append(p.roots, root)
	if isFile(root) {
		root = filepath.Dir(root)
	}
	if p.top == "" {
		p.top = root
	}
	for !within(p.top, root) {
		p.top = filepath.Dir(p.top)
	}
	return nil
}

// add ships a file or folder. It follows links, which a jar cannot hold, unless
// they lead to one of the folders above.
func (p *project) add(file string, above []os.FileInfo) error {
	info, err := os.Stat(file)
	isRoot := len(above) == 0
	dangling := !isRoot && os.IsNotExist(err) // a link to nothing
	if err != nil && !dangling {
		return fmt.Errorf("cannot ship it: %w", err)
	}
	same := func(other os.FileInfo) bool { return os.SameFile(info, other) }
	switch {
	case dangling,
		!info.IsDir() && !info.Mode().IsRegular(),
		slices.ContainsFunc(above, same),
		!isRoot && (unwanted(file) || slices.ContainsFunc(p.excluded, same)):
		p.leftOut = append(p.leftOut, file)
		return nil
	case !info.IsDir():
		return p.jar.addFile(p.name(file), file)
	}
	entries, err := os.ReadDir(file)
	if err != nil {
		return err
	}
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

// locate returns a command as the nodes run it, and the local files that it
// names and that are left for the nodes to have.
func (p *project) locate(cmd *shell.Cmd) (l *launcher, elsewhere []string, err error) {
	dir, err := filepath.Abs(cmd.Dir)
	if err != nil {
		return nil, nil, err
	}
	l = &launcher{dir: p.name(dir), args: slices.Clone(cmd.Args)}
	for i, arg := range cmd.Args {
		file := arg
		if !filepath.IsAbs(arg) {
			file = filepath.Join(dir, arg)
		}
		_, shipped := p.jar.files[p.name(file)]
		inProject := slices.ContainsFunc(p.roots, func(root string) bool { return within(root, file) })
		switch onPath := i == 0 && !strings.Contains(arg, "/"); {
		case onPath || !isFile(file):
		case shipped && filepath.IsAbs(arg):
			relative, _ := filepath.Rel(dir, file) // both are absolute
			l.args[i] = "./" + relative
		case shipped:
		case filepath.IsAbs(arg) && !inProject:
			elsewhere = append(elsewhere, arg)
		default:
			return nil, nil, fmt.Errorf("its command names %s, which is left out of the jar, as hidden files and virtualenvs are; "+
				"name what the nodes have, or include it", arg)
		}
	}
	return l, elsewhere, nil
}

// unwanted reports whether a file or folder is private or of use only on this machine.
func unwanted(file string) bool {
	name := strings.ToLower(filepath.Base(file))
	return strings.HasPrefix(name, ".") || strings.HasSuffix(name, ".env") || name == "__pycache__" ||
		exists(filepath.Join(file, "pyvenv.cfg")) || exists(filepath.Join(file, "bin", "activate_this.py")) ||
		exists(filepath.Join(file, "conda-meta")) || strings.HasSuffix(name, ".jar") && isOwnJar(file)
}

// inUnwanted reports whether the way from dir to a relative path leads into something unwanted.
func inUnwanted(dir, relative string) bool {
	for part := range strings.SplitSeq(filepath.Clean(relative), string(filepath.Separator)) {
		if dir = filepath.Join(dir, part); part != ".." && unwanted(dir) {
			return true
		}
	}
	return false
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
