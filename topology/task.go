package topology

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"time"

	"github.com/stormhost/stormhost/multilang"
)

// A Component is what a host runs: one call of Run for each task, and another
// after each crash. Calls for different tasks overlap.
//
// Run returns nil once Receive or Turn has returned io.EOF, or when a spout has
// nothing more to do. Any other error is a crash, best described by a [*Crash],
// unless it is marked [Fatal]. Once ctx ends, Run must return quickly.
type Component interface {
	Run(ctx context.Context, task Task) error
}

// Info is what a task knows of itself.
type Info struct {
	multilang.Context
	Conf     Config
	IsSpout  bool
	Index    int  // among the component's tasks, from 0
	Count    int  // of the component's tasks
	Acks     bool // false: reading a tuple finishes it
	Stateful bool // a restart would lose state that results depend on

	Log    *slog.Logger
	Stdout io.Writer // for results; shared by all tasks, and each Write is atomic
	Trace  bool      // log every frame

	// Stopping ends when the spouts are asked to stop.
	Stopping context.Context
	// Grace is how long a child may take to exit, and CleanupLimit how long one
	// that has announced a cleanup hook may.
	Grace, CleanupLimit time.Duration
	// Memo belongs to the Component, and outlives a crash.
	Memo any
}

// A Task is the host's side of one running component. Its methods may be called
// concurrently, except that one goroutine calls Receive or Turn.
//
// A method that returns an error other than io.EOF does so because the task must
// end; Run returns that error.
type Task interface {
	Info() *Info
	// Ready says that the component can take input. Spouts get their first turn
	// once every bolt is ready. A further call only updates the traits.
	Ready(Traits)
	// Alive is a sign of life. The first one ends the start-up.
	Alive()
	// Pause stops the task's timeouts until resume is called.
	Pause() (resume func())

	// Emit routes a tuple. It blocks while the receivers are full.
	Emit(*Emission) error
	// Flush sends emitted tuples on now, instead of a millisecond later.
	Flush()

	// Receive appends a bolt's next tuples to buf. It blocks while there are none
	// or too many are unread, and returns io.EOF when the bolt should close.
	Receive(ctx context.Context, buf []Tuple) ([]Tuple, error)
	// Ack finishes a tuple. Like Fail and an anchor, it proves earlier ones read.
	Ack(TupleID) error
	// Fail fails a tuple. The cause may be nil.
	Fail(id TupleID, cause error) error
	// Passed says that the bolt is through with reading every tuple up to id. If
	// idle, only more input or closing can make it finish those that it holds.
	Passed(id TupleID, idle bool)
	// Backlog counts the tuples received and not yet proven read, and those read
	// and not yet finished.
	Backlog() (unread, held int)

	// Turn blocks until a spout has something to do, or Stopping has ended and
	// Finish is due. It returns io.EOF when the spout should close.
	Turn(ctx context.Context) (Turn, error)
	// Finish says that a spout has no new tuples; it still gets its results.
	// A non-nil error makes the whole run drain, and fail with that error.
	Finish(error)

	// Error records an error that the component reported and survived, so far.
	Error(message string)
	// Fault reports a breach of the protocol that Storm would die of. The host
	// warns once of each kind, or if strict returns an error.
	Fault(kind, message string) error
	// Metric records a measurement.
	Metric(name string, value float64)
}

// Traits are what a host must know about a component that has started.
type Traits struct {
	Pid     int  // of the child; 0 for a component in the host's process
	Cleanup bool // a bolt may finish held tuples as it closes
	Replay  bool // a spout leaves the replay of failed tuples to the host
	Durable bool // a spout forgets for good what was acked, so dead letters must reach the disk first

	NoHeartbeats bool // a child that only holds tuples is as silent as one that hangs
	Buffers      bool // a child that a signal ends may have done more than it has said
}

// An Emission is a tuple on its way into the host, which copies what it keeps.
type Emission struct {
	Stream  string          // empty means DefaultStream
	Values  multilang.Value // an array
	Len     int             // of Values
	Task    int             // the receiver of a direct emit; otherwise 0
	Anchors []TupleID       // for a bolt
	ID      any             // for a spout; nil leaves the tuple untracked

	// Unsendable says why the component could not make this tuple. Values then only
	// describe it, and become a dead letter.
	Unsendable error

	WantReceivers bool
	Receivers     []int // set by Emit, if wanted, reusing the slice
}

// A Turn is what a spout is to do next: hear the results, then emit.
type Turn struct {
	Results []Result // valid until the next turn
	Room    int      // how many new tuples it may emit
}

// A Result is the end of one tracked emit.
type Result struct {
	ID any
	// Err is nil for an ack. Under [Traits.Replay] it means that the host has
	// given up on the tuple and could not save it as a dead letter.
	Err error
}

// ErrStopped is returned by a spout's emit that comes after the run's limit of
// tuples. The tuple was not sent.
var ErrStopped = errors.New("the run takes no more tuples")

// ErrWrongKind is the fatal error of a spout that is run as a bolt, or the reverse.
var ErrWrongKind = Fatal(errors.New("a spout was added as a bolt, or a bolt as a spout"))

// Fatal marks an error as one that no retry or restart can mend, such as a full
// disk. A component that returns it ends the run.
func Fatal(err error) error {
	if err == nil {
		return nil
	}
	return fatalError{err}
}

// IsFatal reports whether err was marked by [Fatal].
func IsFatal(err error) bool { return errors.As(err, new(fatalError)) }

type fatalError struct{ error }

func (e fatalError) Unwrap() error { return e.error }
