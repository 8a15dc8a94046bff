package flux

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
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
		return []string{f.python, "-m", "streamparse.run"}
	case f.python != "":
		return []string{f.python}
	case program == "python" && !onPath("python") && onPath("python3"):
		return []string{"python3"}
	}
	return nil
}
