package examples_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stormhost/stormhost/internal/testenv"
)

// An inbox is the input and the database of the example "directory".
type inbox struct {
	*testing.T
	dir, database string
	lines         []string
}

// newInbox holds 1,500 lines, so the first file is committed as a full batch
// while the last 500 lines wait for a tick.
func newInbox(t *testing.T) *inbox {
	in := &inbox{T: t, dir: t.TempDir(), database: filepath.Join(t.TempDir(), "lines.db")}
	for _, name := range []string{"a.txt", "b/deep/c.txt"} {
		first := len(in.lines)
		for i := range 750 {
			in.lines = append(in.lines, fmt.Sprintf("line %d of %s", i, name))
		}
		path, past := filepath.Join(in.dir, name), time.Now().Add(-time.Hour)
		require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
		require.NoError(t, os.WriteFile(path, []byte(strings.Join(in.lines[first:], "\n")), 0o600))
		require.NoError(t, os.Chtimes(path, past, past))
	}
	require.NoError(t, os.WriteFile(filepath.Join(in.dir, "notes.md"), []byte("not read\n"), 0o600))
	return in
}

// start returns once the first batch is committed and the last line was read.
func (in *inbox) start() (*exec.Cmd, *testenv.Process) {
	testenv.Python(in)
	cmd := exec.Command(testenv.Stormhost(in), in.args()...)
	cmd.Dir, cmd.Env = "..", testenv.Environ()
	process, err := testenv.Start(cmd)
	require.NoError(in, err)
	in.Cleanup(process.Kill)
	if !assert.Eventually(in, func() bool {
		return in.done("a.txt") && strings.Contains(process.Log(), in.lines[len(in.lines)-1])
	}, time.Minute, 10*time.Millisecond) {
		in.Fatal(process.Log())
	}
	return cmd, process
}

func (in *inbox) args() []string {
	return []string{"run", "examples/python/directory", "--set", "input=" + in.dir, "--set", "database=" + in.database}
}

func (in *inbox) done(name string) bool {
	found, _ := filepath.Glob(filepath.Join(in.dir, name+".done.[0-9]*"))
	return len(found) == 1
}

func (in *inbox) saved() []string {
	const query = "import sqlite3, sys\nfor line, in sqlite3.connect(sys.argv[1]).execute('SELECT line FROM lines'): print(line)"
	stdout, _ := run(in.T, testenv.Python(in), "-c", query, in.database)
	return strings.Split(strings.TrimSpace(stdout), "\n")
}

func TestDirectorySavesEveryLineAtAStop(t *testing.T) {
	in := newInbox(t)
	cmd, process := in.start()

	require.NoError(t, cmd.Process.Signal(os.Interrupt))
	<-process.Done()

	require.Zero(t, cmd.ProcessState.ExitCode(), process.Log())
	assert.Equal(t, in.lines, in.saved())
	assert.True(t, in.done("b/deep/c.txt"))
	assert.FileExists(t, filepath.Join(in.dir, "notes.md"))
}

func TestDirectorySavesEveryLineAfterSIGKILL(t *testing.T) {
	in := newInbox(t)
	_, process := in.start()

	process.Kill()
	require.Equal(t, in.lines[:1000], in.saved())
	require.FileExists(t, filepath.Join(in.dir, "b/deep/c.txt"))
	run(t, testenv.Stormhost(t), append(in.args(), "--max-tuples", "750")...)

	assert.Equal(t, append(in.lines[:1000:1000], in.lines[750:]...), in.saved(), "only the unfinished file is read again")
	assert.True(t, in.done("b/deep/c.txt"))
}
