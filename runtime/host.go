// Package runtime runs a topology: it routes tuples between tasks, tracks their
// trees, restarts what crashes and drains at the end. It knows nothing of
// processes; package shell brings those.
package runtime

import (
	"context"
	"io"
	"log/slog"
	"sync/atomic"
	"time"

	"github.com/stormhost/stormhost/topology"
)

// Special values of [Host.Retries] and [Host.Restarts], where 0 means the default.
const (
	Never   = -1
	Forever = -2
)

// Defaults of a [Host].
const (
	DefaultRetries      = 3
	DefaultRestarts     = 5
	DefaultGrace        = 3 * time.Second
	DefaultDrainTimeout = time.Minute
)

// A Host holds the settings of one run. The zero Host is ready to use. Its
// fields must not change once Run has been called.
type Host struct {
	// Log receives the host's messages and the components'. Nil means slog.Default.
	Log *slog.Logger
	// Stdout receives results: what builtins and cleanup hooks print. Nil means os.Stdout.
	Stdout io.Writer
	// DeadLetters receives each tuple that the host gives up on, as a line of JSON.
	// If it has a Sync method, that is called before a durable source is told.
	// With none, such tuples are logged in full.
	DeadLetters io.Writer

	// Retries is how often a failed tuple is replayed for a spout that leaves that
	// to the host. Restarts is how often in a row a task may die without progress.
	Retries, Restarts int

	// These stop the spouts, as the end of Run's context does. Zero is no limit.
	For       time.Duration // this long after the spouts have started
	UntilIdle time.Duration // once no tuple has moved for this long
	MaxTuples int64         // once the spouts have emitted this many

	// DrainTimeout ends a drain that lasts this long after the spouts were stopped,
	// or that makes no progress for this long after their input ended. Zero means
	// DefaultDrainTimeout or two message timeouts, whichever is longer.
	DrainTimeout time.Duration
	// Grace is how long a child may take to exit once its input is closed.
	Grace time.Duration

	Strict     bool // end the run at whatever Storm would die of
	NoTimeouts bool // never time out a tuple, a task or the drain, as under a debugger

	Tap   []string // ids of components whose tuples are logged, in and out
	Trace []string // ids of components whose frames are logged

	current atomic.Pointer[run]
	killed  atomic.Bool
}

// Run runs t on a zero [Host].
func Run(ctx context.Context, t *topology.Topology) error { return new(Host).Run(ctx, t) }

// Run runs t until its spouts end or ctx does, finishes the tuples in flight, and
// returns once every component has closed and no child is left.
//
// It returns nil if nothing was lost. Otherwise the error is or wraps
// [topology.Mistakes] if t is invalid, a [*topology.Crash] if a component ended
// the run, and a [*LossError] if tuples or state were lost or dead-lettered.
func (h *Host) Run(ctx context.Context, t *topology.Topology) error {
	r, err := newRun(h, t)
	if err != nil {
		return err
	}
	h.current.Store(r)
	if h.killed.Load() {
		r.abort(ErrKilled)
	}
	return r.execute(ctx)
}

// Kill ends the run without a drain: Run returns [ErrKilled] as soon as the
// children are dead. It may be called from any goroutine, at any time.
func (h *Host) Kill() {
	h.killed.Store(true)
	if r := h.current.Load(); r != nil {
		r.abort(ErrKilled)
	}
}

// Stats returns the run's counters, during the run or after it. It may be called
// from any goroutine; before Run, it reports no components.
func (h *Host) Stats() Stats {
	if r := h.current.Load(); r != nil {
		return r.stats()
	}
	return Stats{State: Starting}
}
