package driver

import (
	"context"
	"io"
	"os"
	"syscall"
	"time"

	"github.com/stormhost/stormhost/shell"
	"github.com/stormhost/stormhost/topology"
)

// served is a Go component that speaks the protocol from a goroutine.
type served struct {
	*io.PipeReader // its stdout
	stdin          *io.PipeWriter
	dir            string
	cancel         context.CancelFunc
	exited         chan struct{}
	err            error
}

func serve(ctx context.Context, component topology.Component) (child, error) {
	dir, err := os.MkdirTemp("", "stormhost-pids-")
	if err != nil {
		return nil, err
	}
	in, stdin := io.Pipe()
	stdout, out := io.Pipe()
	ctx, cancel := context.WithCancel(ctx)
	s := &served{PipeReader: stdout, stdin: stdin, dir: dir, cancel: cancel, exited: make(chan struct{})}
	go func() {
		defer close(s.exited)
		s.err = shell.ServeIO(ctx, component, in, out)
		_, _ = in.Close(), out.Close() // Closing a pipe cannot fail.
	}()
	return s, nil
}

func (s *served) Write(p []byte) (int, error) { return s.stdin.Write(p) }
func (s *served) Unread() int                 { return 0 }
func (s *served) Stderr() string              { return "" }
func (s *served) Exited() <-chan struct{}     { return s.exited }
func (s *served) pidDir() string              { return s.dir }
func (s *served) closeStdin()                 { _ = s.stdin.Close() }
func (s *served) signal(syscall.Signal)       { s.cancel() }

func (s *served) exit() string {
	if s.err != nil {
		return "it ended: " + s.err.Error()
	}
	return "it ended"
}

// kill gives the component a moment to close, and leaves one that hangs behind:
// a goroutine cannot be killed.
func (s *served) kill() {
	s.cancel()
	_, _ = s.stdin.Close(), s.Close()
	select {
	case <-s.exited:
	case <-time.After(exitGap):
	}
	_ = os.RemoveAll(s.dir) // At worst an empty file stays.
}
