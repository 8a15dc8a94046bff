package runtime

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/stormhost/stormhost/internal/text"
	"github.com/stormhost/stormhost/topology"
)

// A run is one execution of a topology.
type run struct {
	host              *Host
	log               *slog.Logger
	stdout            io.Writer
	grace, drainLimit time.Duration

	nodes  []*node
	stages []*stage // upstream first
	tasks  []*task
	spouts []*spout
	bolts  []*bolt

	ctx      context.Context // ends when every task must return at once
	abort    context.CancelCauseFunc
	stopping context.Context // ends when the spouts must stop
	stop     context.CancelFunc

	boltsReady, allReady     chan struct{}
	unreadyBolts, unreadyAll atomic.Int32
	changed                  chan struct{} // a task has ended, or a spout has finished
	budget                   atomic.Int64  // what is left of Host.MaxTuples
	draining, interrupted    atomic.Bool
	sealed                   atomic.Bool // bolts are closing, so nothing can be replayed
	losses                   losses

	mu           sync.Mutex
	errors       []error
	began, ended time.Time
}

// errOver ends the context of a run that was not aborted.
var errOver = errors.New("the run is over")

func newRun(h *Host, t *topology.Topology) (*run, error) {
	infos, err := t.Layout()
	if err != nil {
		return nil, err
	}
	r := &run{
		host: h, log: cmp.Or(h.Log, slog.Default()), stdout: shareWriter(cmp.Or[io.Writer](h.Stdout, os.Stdout)),
		grace: cmp.Or(h.Grace, DefaultGrace), began: time.Now(),
		boltsReady: make(chan struct{}), allReady: make(chan struct{}), changed: make(chan struct{}, 1),
	}
	r.ctx, r.abort = context.WithCancelCause(context.Background())
	r.stopping, r.stop = context.WithCancel(r.ctx)
	r.losses.run, r.losses.file = r, h.DeadLetters
	r.budget.Store(h.MaxTuples)
	r.plan(t, infos)
	r.unreadyAll.Store(int32(len(r.tasks)))
	if r.unreadyBolts.Store(int32(len(r.bolts))); len(r.bolts) == 0 {
		close(r.boltsReady)
	}
	if r.drainLimit = h.DrainTimeout; r.drainLimit == 0 && !h.NoTimeouts {
		r.drainLimit = DefaultDrainTimeout
		for _, t := range r.tasks {
			r.drainLimit = max(r.drainLimit, 2*t.limits.message, 2*t.limits.silence)
		}
	}
	for _, t := range r.tasks {
		t.info.CleanupLimit = r.drainLimit
	}
	return r, nil
}

func (r *run) taskReady(t *task) {
	if !t.info.IsSpout && r.unreadyBolts.Add(-1) == 0 {
		close(r.boltsReady)
	}
	if r.unreadyAll.Add(-1) == 0 {
		close(r.allReady)
	}
}

// admit counts a spout's new tuple against Host.MaxTuples.
func (r *run) admit() bool {
	if r.host.MaxTuples <= 0 {
		return true
	}
	left := r.budget.Add(-1)
	if left == 0 {
		r.stop()
	}
	return left >= 0
}

// failLater records an error that Run returns once the drain is complete.
func (r *run) failLater(err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.errors = append(r.errors, err)
}

func (r *run) spoutsFinished() bool {
	return !slices.ContainsFunc(r.spouts, func(s *spout) bool {
		s.mu.Lock()
		defer s.mu.Unlock()
		return !s.finished
	})
}

func (r *run) execute(ctx context.Context) error {
	defer context.AfterFunc(ctx, func() {
		r.interrupted.Store(true)
		r.stop()
	})()
	var sweeping sync.WaitGroup
	sweeping.Go(r.sweep)
	for _, t := range r.tasks {
		go t.supervise()
	}
	r.awaitEndOfInput()
	r.draining.Store(true)
	// Until the bolts are ready no spout has had a turn, so there is nothing to finish.
	if r.stopping.Err() == nil || isClosed(r.boltsReady) {
		r.drain()
	}
	r.abort(errOver)
	sweeping.Wait()
	r.awaitTasks()
	return r.conclude()
}

func (r *run) awaitEndOfInput() {
	var deadline <-chan time.Time
	for ready := r.allReady; !r.spoutsFinished(); {
		select {
		case <-r.stopping.Done():
			return
		case <-r.changed:
		case <-deadline:
			r.stop()
		case <-ready:
			if ready = nil; r.host.For > 0 {
				deadline = time.After(r.host.For)
			}
		}
	}
}

// awaitTasks waits for every child to die. Go code that ignores its context is
// given a second, and then left behind. So, a little later, is a child's task: the
// child is dead, but what it printed may wait for a reader that never comes.
func (r *run) awaitTasks() {
	patience, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	forChildren, cancel := context.WithTimeout(context.Background(), DefaultGrace)
	defer cancel()
	for _, t := range r.tasks {
		limit := patience
		if traits := t.traits(); traits != nil && traits.Pid != 0 {
			limit = forChildren
		}
		select {
		case <-t.done:
		case <-limit.Done():
		}
		t.Flush()
	}
}

func (r *run) conclude() error {
	var total, atBolts Counts
	for _, t := range r.tasks {
		c := t.stats().Counts
		if total.add(c); !t.info.IsSpout {
			atBolts.add(c)
		}
	}
	if total.Redelivered > 0 {
		r.log.Warn(fmt.Sprintf("%s redelivered after %s, so some results may be duplicates",
			text.Count(total.Redelivered, "tuple"), text.Count(total.Restarts, "restart")))
	}
	for _, s := range r.spouts {
		s.warnOfFails()
	}
	cause := context.Cause(r.ctx)
	if errors.Is(cause, errOver) {
		cause = nil
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.ended = time.Now()
	return errors.Join(cause, errors.Join(r.errors...), r.losses.err(atBolts.Queued+atBolts.Pending))
}
