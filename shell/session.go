package shell

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/stormhost/stormhost/multilang"
	"github.com/stormhost/stormhost/topology"
)

// A memo is what a task has learnt about its children, and keeps across restarts.
type memo struct {
	noHeartbeats, noActivate           bool
	answersHeartbeats, answersActivate bool
	restarted                          bool
	log                                *childLog
}

// A part is the half of the protocol that spouts and bolts do differently.
type part interface {
	// drive feeds the child until it should close, which gives io.EOF, or ctx ends.
	drive(ctx context.Context) error
	// handle takes a message on the reader's goroutine, and reports whether it knows it.
	handle(m *multilang.Message) (known bool, err error)
	// ahead returns by how many ids the host is ahead of the child; at most 0 if
	// the child has nothing more to work on.
	ahead() int64
	// judge adds to the account of a death, or returns nil if that was an orderly end.
	judge(c *topology.Crash) error
}

// A session is the life of one child, as one task's component.
type session struct {
	cmd     *Cmd
	task    topology.Task
	info    *topology.Info
	memo    *memo
	part    part
	process *Process
	wire    wire
	log     *childLog
	doubt   doubt

	greeting  int64                // the handshake's length
	greeted   chan struct{}        // closed at the pid frame,
	extension *multilang.Extension // which sets this
	cleanedUp chan struct{}        // closed at the closed frame
	silent    chan struct{}        // closed when the reader has ended,
	readErr   error                // with this
	started   atomic.Bool          // its initialisation is over
	closing   atomic.Bool

	reading reading
}

// Run implements [topology.Component]: it starts one child, and is the host's
// end of its pipes until the task ends or the child dies.
func (c *Cmd) Run(ctx context.Context, task topology.Task) error {
	s := newSession(c, task)
	defer func() { s.memo.restarted = true }()
	defer s.log.flush(0)
	var err error
	if s.process, err = c.start(s.info.Conf, s.showStderr); err != nil {
		return s.startFailure(err)
	}
	defer s.process.Close()
	defer context.AfterFunc(ctx, s.process.kill)()
	if err := s.greet(); err != nil {
		return topology.Fatal(err)
	}

	alive, died := context.WithCancel(ctx)
	go func() {
		defer died()
		defer close(s.silent)
		s.readErr = s.read()
	}()
	var stopping <-chan struct{}
	if s.info.IsSpout {
		stopping = s.info.Stopping.Done()
	}
	select {
	case <-s.greeted:
	case <-stopping: // One that has not begun has nothing to finish.
	case <-alive.Done():
	}
	if isClosed(s.greeted) {
		err = s.part.drive(alive)
	}
	if alive.Err() == nil || s.closing.Load() {
		return s.close(err)
	}
	return s.mourn()
}

func newSession(c *Cmd, task topology.Task) *session {
	s := &session{
		cmd: c, task: task, info: task.Info(),
		greeted: make(chan struct{}), cleanedUp: make(chan struct{}), silent: make(chan struct{}),
	}
	if s.memo, _ = s.info.Memo.(*memo); s.memo == nil {
		s.memo = &memo{log: newChildLog(s.info.Log)}
		s.info.Memo = s.memo
	}
	s.log = s.memo.log
	if s.info.IsSpout {
		s.part = newSpout(s)
	} else {
		s.part = newBolt(s)
	}
	return s
}

func (s *session) greet() (err error) {
	s.wire.process, s.wire.careful = s.process, true
	if s.wire.conn, err = s.process.stdin.SyscallConn(); err != nil {
		return err
	}
	if s.info.Trace {
		s.wire.trace, s.reading.trace = s.log.tracer("to child:"), s.log.tracer("from child:")
	}
	handshake := multilang.Handshake{PidDir: s.process.PidDir, Conf: s.info.Conf, Context: s.info.Context, Extension: true}
	frame, err := handshake.Append(nil)
	s.greeting = s.wire.write(frame)
	return err
}

func (s *session) send(in multilang.Input) { s.wire.write(in.Append(nil)) }

// start notes that the child's initialisation is over.
func (s *session) start() {
	if !s.started.Load() {
		s.started.Store(true)
		s.task.Alive()
	}
}

// hasStarted also takes it as a sign if the child has read past the handshake.
func (s *session) hasStarted() bool {
	if !s.started.Load() && isClosed(s.greeted) && s.wire.hasRead(s.greeting+1) {
		s.start()
	}
	return s.started.Load()
}

// wait reports whether done is closed, or the reader ends, within the limit, which
// may be 0 for none. Time in which the host holds the child up does not count.
func (s *session) wait(done <-chan struct{}, limit time.Duration) bool {
	const step = 50 * time.Millisecond
	ticker := time.NewTicker(step)
	defer ticker.Stop()
	for left, heldUp := limit, s.reading.watch(); left > 0 || limit == 0; {
		select {
		case <-done:
			return true
		case <-s.silent:
			return true
		case <-ticker.C:
			if !heldUp() {
				left -= step
			}
		}
	}
	return false
}

func isClosed(c <-chan struct{}) bool {
	select {
	case <-c:
		return true
	default:
		return false
	}
}
