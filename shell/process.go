package shell

import (
	"errors"
	"os"
	"os/exec"
	"sync"
	"syscall"
	"time"

	"github.com/stormhost/stormhost/topology"
)

// A Process is a running child, in a process group of its own. It carries bytes,
// and leaves the protocol to its user. One goroutine may read while others write.
//
// The group is killed when the child exits, at Close, and when the host dies.
type Process struct {
	Pid    int    // of the process that was started, which may be a wrapper
	PidDir string // an empty folder for the handshake

	cmd   *exec.Cmd
	space *workspace
	stdin *os.File
	// childStdin stays open in the host, to show what the child has not read.
	childStdin     *os.File
	stdout, stderr output
	tail           tail
	exited         chan struct{}
	closeOnce      sync.Once
}

// Start starts the child. Of conf it uses topology.environment; it may be nil.
// The caller must Close the Process.
func (c *Cmd) Start(conf topology.Config) (*Process, error) {
	return c.start(conf, func(string) {})
}

func (c *Cmd) start(conf topology.Config, showStderr func(line string)) (*Process, error) {
	if len(c.Args) == 0 {
		return nil, errors.New("the command is empty")
	}
	space, err := joinWorkspace()
	if err != nil {
		return nil, err
	}
	p := &Process{cmd: exec.Command(c.Args[0], c.Args[1:]...), space: space, exited: make(chan struct{})}
	p.cmd.Dir = c.Dir
	p.cmd.Env = c.environ(p.cmd.Environ(), conf, space.dir)
	p.cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if err := p.launch(); err != nil {
		p.release()
		return nil, err
	}
	p.Pid = p.cmd.Process.Pid
	space.watch(p.Pid)
	go p.await(showStderr)
	return p, nil
}

func (p *Process) launch() (err error) {
	if p.PidDir, err = os.MkdirTemp(p.space.dir, "pids-"); err != nil {
		return err
	}
	if p.childStdin, p.stdin, err = inputPipe(); err != nil {
		return err
	}
	var stdout, stderr *os.File
	if p.stdout.File, stdout, err = os.Pipe(); err != nil {
		return err
	}
	defer stdout.Close()
	if p.stderr.File, stderr, err = os.Pipe(); err != nil {
		return err
	}
	defer stderr.Close()
	p.cmd.Stdin, p.cmd.Stdout, p.cmd.Stderr = p.childStdin, stdout, stderr
	return p.cmd.Start()
}

func (p *Process) await(showStderr func(string)) {
	var reading sync.WaitGroup
	reading.Go(func() { p.tail.follow(&p.stderr, showStderr) })
	_ = p.cmd.Wait() // State has the outcome.
	_ = syscall.Kill(-p.Pid, syscall.SIGKILL)
	p.space.forget(p.Pid)
	p.stderr.childExited()
	reading.Wait()
	close(p.exited)
	p.stdout.childExited()
	_ = p.stdin.SetWriteDeadline(time.Now())
}

// Write writes to the child's stdin. It blocks while the pipe is full, until the
// child exits or stdin is closed.
func (p *Process) Write(b []byte) (int, error) {
	n, err := p.stdin.Write(b)
	if errors.Is(err, os.ErrDeadlineExceeded) {
		err = syscall.EPIPE
	}
	return n, err
}

// Read reads the child's stdout. Once the child has exited, and all that it
// wrote has been read, Read returns io.EOF.
func (p *Process) Read(b []byte) (int, error) { return p.stdout.Read(b) }

// Stderr returns the last lines of the child's stderr.
func (p *Process) Stderr() string { return p.tail.String() }

// Unread returns how many written bytes the child has not read, even after its exit.
func (p *Process) Unread() int { return buffered(p.childStdin) }

// CloseStdin lets the child see the end of its input.
func (p *Process) CloseStdin() error { return p.stdin.Close() }

// Signal signals the child's process group, unless the child has exited.
func (p *Process) Signal(sig syscall.Signal) error {
	if p.State() != nil {
		return os.ErrProcessDone
	}
	return syscall.Kill(-p.Pid, sig)
}

// Exited is closed once the child has exited and its stderr has been read.
func (p *Process) Exited() <-chan struct{} { return p.exited }

// State says how the child exited, or is nil if it has not.
func (p *Process) State() *os.ProcessState {
	select {
	case <-p.exited:
		return p.cmd.ProcessState
	default:
		return nil
	}
}

// Close kills the child if it still runs, waits for it, and frees its pipes and
// files. It may be called more than once, and always returns nil.
func (p *Process) Close() error {
	p.closeOnce.Do(func() {
		p.kill()
		p.release()
	})
	return nil
}

func (p *Process) kill() {
	_ = p.Signal(syscall.SIGKILL)
	_ = p.cmd.Process.Kill() // It may have left its group.
	<-p.exited
}

func (p *Process) release() {
	for _, file := range []*os.File{p.stdin, p.childStdin, p.stdout.File, p.stderr.File} {
		_ = file.Close()
	}
	_ = os.RemoveAll(p.PidDir)
	p.space.leave()
}
