package flux

import (
	"bufio"
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

const (
	streamparseRun    = "streamparse_run"
	streamparseAdvice = "activate the virtualenv that has streamparse, or name it with --python"
)

// choosePython returns the interpreter that was asked for, or a virtualenv's, or
// "" to leave it to the PATH. Links stay unresolved: they are how Python knows
// its virtualenv.
func choosePython(asked, root string) (string, error) {
	if asked != "" {
		program := asked
		if isDir(asked) {
			program = virtualenvPython(asked)
		}
		path, err := exec.LookPath(program)
		if err != nil {
			return "", fmt.Errorf("--python: %s is neither a program nor a virtualenv", asked)
		}
		return absolute(path), nil
	}
	for _, virtualenv := range []string{os.Getenv("VIRTUAL_ENV"), filepath.Join(root, ".venv")} {
		if virtualenv != "" && onPath(virtualenvPython(virtualenv)) {
			return virtualenvPython(virtualenv), nil
		}
	}
	return "", nil
}

func virtualenvPython(dir string) string { return filepath.Join(absolute(dir), "bin", "python") }

// pythonFor returns the words that stand for a program, or nil if it is none of
// Python's or stands for itself.
func (f *finder) pythonFor(program string) []string {
	switch {
	case program != "python" && program != "python3" && program != streamparseRun:
		return nil
	case f.python != "" && program == streamparseRun:
		// With -m the project's modules would come before Python's own.
		if script := filepath.Join(filepath.Dir(f.python), streamparseRun); shebangPython(script) != "" {
			return []string{f.python, script}
		}
		return []string{f.python, "-m", "streamparse.run"}
	case program == streamparseRun && f.imported != "" && !onPath(streamparseRun):
		return []string{f.imported, "-m", "streamparse.run"}
	case f.python != "":
		return []string{f.python}
	case program == "python" && !onPath("python") && onPath("python3"):
		return []string{"python3"}
	}
	return nil
}

// streamparsePython returns the interpreter that imports a streamparse project:
// the one that will run its components.
func (f *finder) streamparsePython() string {
	script, _ := exec.LookPath(streamparseRun) // There need be none.
	f.imported = cmp.Or(f.python, shebangPython(script), "python3")
	return f.imported
}

// shebangPython returns the Python that an installed script starts under, or "".
func shebangPython(script string) string {
	f, err := os.Open(script)
	if err != nil {
		return ""
	}
	defer f.Close()
	lines := bufio.NewScanner(f)
	lines.Scan()
	words := strings.Fields(strings.TrimPrefix(lines.Text(), "#!"))
	// pip and uv go by way of sh if the path is long or has a space in it.
	if resolved, err := filepath.EvalSymlinks(script); err == nil && lines.Scan() && strings.HasPrefix(lines.Text(), "'''exec' ") {
		if beside := filepath.Join(filepath.Dir(resolved), "python"); onPath(beside) {
			return beside
		}
	}
	if len(words) == 0 || interpreterOf(filepath.Base(words[0])) != python {
		return ""
	}
	return words[0]
}
