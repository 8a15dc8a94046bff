package flux

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/stormhost/stormhost/internal/text"
	"github.com/stormhost/stormhost/shell"
	"github.com/stormhost/stormhost/topology"
)

const mavenResources = "src/main/resources"

// scriptFolders are where projects keep their scripts, seen from the topology file.
var scriptFolders = []string{".", "resources", "multilang/resources", "../multilang/resources", mavenResources + "/resources"}

// Command returns the component for one command, with its folder and its
// interpreter found as for a topology file that lies in dir. Of the options, it
// uses Resources, Python and Lookup.
func Command(words []string, dir string, opts Options) (*shell.Cmd, error) {
	if len(words) == 0 {
		return nil, errors.New("the command is empty")
	}
	f, err := newFinder(dir, opts)
	if err != nil {
		return nil, err
	}
	cmd := &shell.Cmd{Args: words}
	var problems []error
	for _, m := range f.find(cmd, dir, "") {
		problems = append(problems, errors.New(m.message))
	}
	if len(problems) > 0 {
		return nil, errors.Join(problems...)
	}
	return cmd, nil
}

// A finder finds the scripts and programs of one project.
type finder struct {
	root      string
	resources string
	lookup    Lookup
	python    string // the interpreter that was chosen, or "" for the PATH's
	imported  string // the one that has imported a streamparse project
}

// missing is a word of a command that names nothing.
type missing struct {
	word    int
	message string
}

func newFinder(root string, opts Options) (*finder, error) {
	if opts.Resources != "" && !isDir(opts.Resources) {
		return nil, fmt.Errorf("--resources: there is no folder %s", opts.Resources)
	}
	python, err := choosePython(opts.Python, root)
	return &finder{root: root, resources: opts.Resources, lookup: opts.Lookup, python: python}, err
}

// find gives cmd its absolute Dir and the program to start. home is the folder
// of the file that defines it, and path what the topology adds to the PATH.
func (f *finder) find(cmd *shell.Cmd, home, path string) (problems []missing) {
	given := cmp.Or(cmd.Dir, f.resources)
	folders := f.folders(given, home)
	if given == "" && cmd.Args[0] == streamparseRun {
		folders = append(folders, filepath.Join(home, streamparseSource))
	}
	s := scriptOf(cmd.Args)
	found := slices.IndexFunc(folders, func(dir string) bool {
		return slices.ContainsFunc(s.files, func(file string) bool { return exists(under(dir, file)) })
	})
	cmd.Dir = absolute(folders[max(found, 0)])
	if found < 0 && s.certain && f.lookup != LookupNothing {
		problems = append(problems, missing{s.word, noScript(s.files[0], folders)})
	}
	if f.lookup == LookupAll && (len(problems) == 0 || s.word > 0) {
		if err := f.findProgram(cmd, cmd.Env["PATH"]+string(os.PathListSeparator)+path); err != nil {
			problems = append(problems, missing{0, err.Error()})
		}
	}
	return problems
}

func (f *finder) folders(given, home string) (folders []string) {
	if given != "" {
		return []string{given}
	}
	for _, base := range []string{home, f.root} {
		for _, folder := range scriptFolders {
			if dir := filepath.Join(base, folder); !slices.Contains(folders, dir) {
				folders = append(folders, dir)
			}
		}
	}
	// Maven projects keep the file among their resources, and scripts at their top.
	if strings.HasSuffix(absolute(home), "/"+mavenResources) {
		folders = append(folders, filepath.Join(home, "../../../multilang/resources"))
	}
	return folders
}

func noScript(name string, folders []string) string {
	if filepath.IsAbs(name) {
		return "there is no script " + name
	}
	var near, searched []string
	for _, dir := range folders {
		if isDir(dir) {
			searched = append(searched, absolute(dir))
		}
		entries, _ := os.ReadDir(filepath.Join(dir, filepath.Dir(name))) // Only for the hint.
		for _, entry := range entries {
			near = append(near, strings.TrimSuffix(name, filepath.Base(name))+entry.Name())
		}
	}
	hint := cmp.Or(text.Suggest(name, near), "; if it lies elsewhere, name that folder with dir or --resources")
	return fmt.Sprintf("there is no script %q in %s%s", name, strings.Join(searched, " or "), hint)
}

// findProgram leaves a program that is on the PATH as it is written.
func (f *finder) findProgram(cmd *shell.Cmd, extraPath string) error {
	name := cmd.Args[0]
	if words := f.pythonFor(name); words != nil {
		cmd.Args = slices.Concat(words, cmd.Args[1:])
		return nil
	}
	if strings.Contains(name, "/") {
		return checkProgram(under(cmd.Dir, name), name)
	}
	if onPath(name) {
		return nil
	}
	for _, dir := range filepath.SplitList(extraPath) {
		if path := under(cmd.Dir, filepath.Join(dir, name)); dir != "" && onPath(path) {
			cmd.Args = slices.Concat([]string{path}, cmd.Args[1:])
			return nil
		}
	}
	problem := fmt.Sprintf("there is no program %q on the PATH", name)
	switch {
	case name != "" && exists(filepath.Join(cmd.Dir, name)):
		problem += fmt.Sprintf("; for the file of that name write ./%s, or put its interpreter first", name)
	case strings.Contains(name, " "):
		problem += "; each word of a command is an item of its own"
	case name == streamparseRun:
		problem += "; " + streamparseAdvice
	case interpreterOf(name) == python:
		problem += "; install it, or write python3 and name an interpreter with --python"
	}
	return errors.New(problem)
}

func checkProgram(path, written string) error {
	switch {
	case onPath(path):
		return checkShebang(path, written)
	case !exists(path) || isDir(path):
		return fmt.Errorf("there is no program %s", path)
	}
	return fmt.Errorf("%s is not executable; run chmod +x on it, or put its interpreter first", written)
}

// onPath also takes a path with a slash, which is then all that is tried.
func onPath(program string) bool {
	_, err := exec.LookPath(program)
	return err == nil
}

// inheritedPath is the PATH that topology.environment gives every child.
func inheritedPath(config topology.Config) string {
	environment, _ := config[topology.KeyEnvironment].(map[string]any)
	path, _ := environment["PATH"].(string)
	return path
}
