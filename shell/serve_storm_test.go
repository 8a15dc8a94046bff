package shell_test

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stormhost/stormhost/multilang"
	"github.com/stormhost/stormhost/shell"
	"github.com/stormhost/stormhost/topology"
)

// A plainHost talks to a served component as Storm does, without the extension.
type plainHost struct {
	t      *testing.T
	stdin  io.WriteCloser
	frames *multilang.Reader
}

func greet(t *testing.T, stdin io.WriteCloser, stdout io.Reader) *plainHost {
	h := &plainHost{t: t, stdin: stdin, frames: multilang.NewReader(stdout)}
	h.send(fmt.Sprintf(`{"pidDir":%q,"conf":{},"context":{}}`, t.TempDir()))
	require.NotZero(t, h.next().Pid)
	return h
}

func serveToPlainHost(t *testing.T, c topology.Component) *plainHost {
	in, stdin := io.Pipe()
	stdout, out := io.Pipe()
	result := make(chan error)
	go func() { result <- shell.ServeIO(t.Context(), c, in, out) }()
	t.Cleanup(func() {
		stdin.Close()
		stdout.Close()
		assert.NoError(t, <-result)
	})
	return greet(t, stdin, stdout)
}

func (h *plainHost) send(frame string) {
	_, err := io.WriteString(h.stdin, frame+"\nend\n")
	require.NoError(h.t, err)
}

func (h *plainHost) next() (m multilang.Message) {
	frame, err := h.frames.Frame()
	require.NoError(h.t, err)
	require.NoError(h.t, m.Parse([]byte(string(frame))))
	return m
}

// command returns what a spout emits before its sync.
func (h *plainHost) command(name multilang.Command, id multilang.Value) (emits []multilang.Message) {
	h.send(fmt.Sprintf(`{"command":%q,"id":%s}`, name, []byte(id)))
	for m := h.next(); m.Command != multilang.Sync; m = h.next() {
		emits = append(emits, m)
	}
	return emits
}

func TestAServedSpoutReplaysTheRightOneOfTuplesThatShareAnID(t *testing.T) {
	for _, id := range []any{"file.txt", 7, "#1"} {
		h := serveToPlainHost(t, topology.SpoutFunc(func(_ context.Context, out topology.Emitter) error {
			for _, line := range []string{"first", "second"} {
				if err := out.Send(topology.Message{Values: []any{line}, ID: id}); err != nil {
					return err
				}
			}
			return io.EOF
		}))
		var emits []multilang.Message
		for len(emits) < 2 {
			emits = append(emits, h.command(multilang.Next, multilang.Value(`""`))...)
		}
		require.Empty(t, h.command(multilang.Ack, emits[1].ID))
		replays := h.command(multilang.Fail, emits[0].ID)
		require.Len(t, replays, 1)
		assert.Equal(t, "first", replays[0].Tuple.Index(0).String())
	}
}

func TestAServedBoltThatWaitsShowsSignsOfLife(t *testing.T) {
	heard := make(chan struct{})
	h := serveToPlainHost(t, topology.Func(func(_ topology.Tuple, out topology.Emitter) error {
		return out.Wait(func() error { <-heard; return nil })
	}))
	h.send(`{"id":"1","comp":"words","stream":"default","task":1,"tuple":["a"]}`)
	assert.Equal(t, multilang.Log, h.next().Command)
	close(heard)
}

// noisy prints as it closes.
type noisy struct{ topology.Func }

func (noisy) Close() error {
	fmt.Println("closing")
	fmt.Fprintln(os.Stderr, "closing")
	return nil
}

// Java closes all of a child's pipes as it ends the child.
func TestAServedBoltClosesInFullThoughItsStderrIsGone(t *testing.T) {
	unread, stderr, err := os.Pipe()
	require.NoError(t, err)
	unread.Close()
	defer stderr.Close()
	cmd := exec.CommandContext(t.Context(), os.Args[0], "serve=noisy")
	cmd.Stderr, cmd.Env = stderr, []string{"GORACE=atexit_sleep_ms=0"}
	stdin, err := cmd.StdinPipe()
	require.NoError(t, err)
	stdout, err := cmd.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, cmd.Start())
	greet(t, stdin, stdout).stdin.Close()
	assert.NoError(t, cmd.Wait())
}
