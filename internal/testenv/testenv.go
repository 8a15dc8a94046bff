// Package testenv gives tests and benchmarks the real things they run against:
// the stormhost binary, other people's adapters, Apache Storm and Kafka.
//
// Third-party software is installed on first use, with mvn, pip or npm, into
// the folder stormhost-test of the user's cache. Any number of processes may
// ask at once. Delete that folder to start afresh.
//
// Most things come in two forms. The one that takes a [testing.TB] skips the
// test when the thing is unavailable, or fails it if CI is "true". The other
// returns an error, which then wraps [ErrUnavailable].
package testenv

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"testing"
)

// ErrUnavailable marks what this machine lacks or cannot install, as opposed
// to a fault in the project.
var ErrUnavailable = errors.New("unavailable")

// Need ends the test unless all the programs are on the PATH.
func Need(t testing.TB, programs ...string) {
	t.Helper()
	check(t, Find(programs...))
}

// Find reports the first of the programs that is not on the PATH.
func Find(programs ...string) error {
	for _, program := range programs {
		if _, err := exec.LookPath(program); err != nil {
			return unavailable(program, err)
		}
	}
	return nil
}

func unavailable(what string, cause error) error {
	return fmt.Errorf("%s is %w: %w", what, ErrUnavailable, cause)
}

// check ends the test if err is not nil.
func check(t testing.TB, err error) {
	t.Helper()
	switch {
	case err == nil:
	case errors.Is(err, ErrUnavailable) && os.Getenv("CI") != "true":
		t.Skip(err)
	default:
		t.Fatal(err)
	}
}

func must(t testing.TB, get func() (string, error)) string {
	t.Helper()
	value, err := get()
	check(t, err)
	return value
}

// needJVM skips a test under -short, which starts no JVM.
func needJVM(t testing.TB) {
	t.Helper()
	if testing.Short() {
		t.Skip("it starts a JVM")
	}
}

// run runs a command in dir. Its error carries what the command printed.
func run(dir string, argv ...string) error {
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Dir = dir
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", cmd, err, out)
	}
	return nil
}
