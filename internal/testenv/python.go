package testenv

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
)

// Python is [FindPython] for tests.
func Python(t testing.TB) string {
	t.Helper()
	return must(t, FindPython)
}

// FindPython returns the path of the interpreter behind python3, which is
// often a version manager's script that takes longer to start than Python.
func FindPython() (string, error) { return python() }

var python = sync.OnceValues(func() (string, error) {
	out, err := exec.Command("python3", "-c", "import sys; print(sys.executable)").Output()
	if err != nil {
		return "", unavailable("python3", err)
	}
	return strings.TrimSpace(string(out)), nil
})

// unbuffered hides missing flushes, and slows Apache's storm.py.
const unbuffered = "PYTHONUNBUFFERED"

// Environ returns the environment for a child: this process's own, without
// PYTHONUNBUFFERED, with [FindPython]'s folder first on the PATH, and with the
// extra "NAME=value" entries.
func Environ(extra ...string) []string {
	env := slices.DeleteFunc(os.Environ(), func(entry string) bool {
		return strings.HasPrefix(entry, unbuffered+"=") || strings.HasPrefix(entry, "PATH=")
	})
	return append(append(env, "PATH="+searchPath()), extra...)
}

// Setup gives this process the environment of [Environ].
func Setup() {
	// Both calls fail only for a malformed name.
	_ = os.Unsetenv(unbuffered)
	_ = os.Setenv("PATH", searchPath())
}

// Main is a whole TestMain: it calls [Setup], runs the tests and exits.
func Main(m *testing.M) {
	Setup()
	os.Exit(m.Run())
}

func searchPath() string {
	interpreter, err := FindPython()
	if err != nil {
		return os.Getenv("PATH")
	}
	return filepath.Dir(interpreter) + string(os.PathListSeparator) + os.Getenv("PATH")
}
