package resources_test

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/stormhost/stormhost/internal/testenv"
	"github.com/stormhost/stormhost/resources"
)

const patience = time.Minute

var interpreters = map[string]string{"py": "python3", "js": "node", "rb": "ruby"}

func TestMain(m *testing.M) { testenv.Main(m) }

// installed returns an environment in which a child finds our adapters, in a
// folder whose name needs quoting.
func installed(t *testing.T, own map[string]string) []string {
	t.Helper()
	dir := filepath.Join(t.TempDir(), `the "host's" files`)
	require.NoError(t, resources.Install(dir))
	return testenv.Environ(resources.Environ(dir, func(name string) string { return own[name] })...)
}

// A child is a script whose host is the test, so that every frame can be seen.
type child struct {
	t       *testing.T
	cmd     *exec.Cmd
	stdin   io.WriteCloser
	stdout  *bufio.Reader
	logPath string
	pid     frame
}

// A frame has the fields that the tests look at, and its own text.
type frame struct {
	Command     string
	Msg         string
	Tuple       []any
	NeedTaskIDs *bool `json:"need_task_ids"`
	Stormhost   *struct{ Cleanup bool }
	text        string
}

const (
	extended = `,"stormhost":1`
	plain    = ""
)

// scenario runs test against one component of testdata/scenarios.EXT, for each
// extension given, or else for all.
func scenario(t *testing.T, name, offer string, test func(*testing.T, *child), extensions ...string) {
	if len(extensions) == 0 {
		extensions = []string{"py", "js", "rb"}
	}
	for _, ext := range extensions {
		t.Run(ext, func(t *testing.T) {
			t.Parallel()
			testenv.Need(t, interpreters[ext])
			test(t, start(t, offer, interpreters[ext], "testdata/scenarios."+ext, name))
		})
	}
}

// start runs a command and does the handshake.
func start(t *testing.T, offer, program string, args ...string) *child {
	t.Helper()
	log, err := os.OpenFile(filepath.Join(t.TempDir(), "stderr"), os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
	require.NoError(t, err)
	defer log.Close()
	return startWithLog(t, log, offer, program, args...)
}

func startWithLog(t *testing.T, log *os.File, offer, program string, args ...string) *child {
	t.Helper()
	dir := t.TempDir()
	c := &child{t: t, cmd: exec.CommandContext(t.Context(), program, args...), logPath: log.Name()}
	stdout, childStdout, err := os.Pipe()
	require.NoError(t, err)
	require.NoError(t, stdout.SetDeadline(time.Now().Add(patience)))
	c.stdout = bufio.NewReader(stdout)
	c.cmd.Env, c.cmd.Stdout, c.cmd.Stderr = installed(t, nil), childStdout, log
	c.stdin, err = c.cmd.StdinPipe()
	require.NoError(t, err)
	require.NoError(t, c.cmd.Start())
	childStdout.Close()
	t.Cleanup(func() {
		_ = c.cmd.Wait()
		stdout.Close()
	})

	c.send(fmt.Sprintf(`{"pidDir":%q,"conf":{"topology.name":"test"},"context":{}%s}`, dir, offer))
	c.pid = c.next()
	require.Contains(t, c.pid.text, fmt.Sprintf(`{"pid":%d`, c.cmd.Process.Pid))
	require.FileExists(t, filepath.Join(dir, fmt.Sprint(c.cmd.Process.Pid)))
	return c
}

func framed(frames ...string) string { return strings.Join(frames, "\nend\n") + "\nend\n" }

func (c *child) send(frames ...string) {
	c.t.Helper()
	_, err := io.WriteString(c.stdin, framed(frames...))
	require.NoError(c.t, err, c.log())
}

// nextText returns the next frame, which must be one line of ASCII.
func (c *child) nextText() string {
	c.t.Helper()
	line, err := c.stdout.ReadString('\n')
	if err != nil {
		c.t.Fatalf("no frame: %v\nstderr:\n%s", err, c.log())
	}
	end, _ := c.stdout.ReadString('\n')
	require.Equal(c.t, "end\n", end, line)
	require.False(c.t, strings.ContainsFunc(line, func(r rune) bool { return r > 127 }), line)
	return strings.TrimSuffix(line, "\n")
}

func (c *child) next() frame {
	c.t.Helper()
	f := frame{text: c.nextText()}
	require.NoError(c.t, json.Unmarshal([]byte(f.text), &f), f.text)
	return f
}

func (c *child) expect(frames ...string) {
	c.t.Helper()
	for _, want := range frames {
		require.Equal(c.t, want, c.nextText())
	}
}

// exit waits for the child to end without another frame, and returns its status.
func (c *child) exit() int {
	c.t.Helper()
	rest, err := io.ReadAll(c.stdout)
	require.NoError(c.t, err, c.log())
	require.Empty(c.t, string(rest))
	_ = c.cmd.Wait()
	return c.cmd.ProcessState.ExitCode()
}

func (c *child) log() string {
	text, _ := os.ReadFile(c.logPath)
	return string(text)
}

const (
	heartbeat = `{"id":"0","comp":"__system","stream":"__heartbeat","task":-1,"tuple":[]}`
	cleanup   = `{"command":"cleanup"}`
	closed    = `{"command":"closed"}`
	synced    = `{"command":"sync"}`
)

func input(id int) string {
	return fmt.Sprintf(`{"id":"%d","comp":"lines","stream":"default","task":3,"tuple":["a b"]}`, id)
}

func emitted(fields string) string { return `{"command":"emit","need_task_ids":false,` + fields + `}` }

func logged(msg string) string { return `{"command":"log","msg":"` + msg + `","level":2}` }

func acked(id int) string { return fmt.Sprintf(`{"command":"ack","id":"%d"}`, id) }
