package runtime

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"strings"
	"sync/atomic"
	"time"

	"github.com/stormhost/stormhost/topology"
)

const (
	firstRestartDelay = 100 * time.Millisecond
	// steady is how long a task must run for that alone to count as progress.
	steady = time.Minute
)

// A life is one call of a component's Run.
type life struct {
	cancel    context.CancelCauseFunc
	goroutine string // how a stack dump starts its entry
	traits    atomic.Pointer[topology.Traits]
	started   atomic.Bool

	// These belong to the sweep.
	silence   time.Duration
	condemned *topology.Crash
}

// supervise runs the task's component, and again after each crash.
func (t *task) supervise() {
	defer signal(t.run.changed)
	defer close(t.done)
	for first, fruitless := true, 0; ; first = false {
		err := t.live()
		t.Flush()
		if t.run.ctx.Err() != nil {
			return
		}
		if err == nil {
			if err = t.role.ended(nil); err == nil {
				return
			}
		}
		if topology.IsFatal(err) {
			t.run.abort(fmt.Errorf("%s: %w", t.node, err))
			return
		}
		crash := t.identify(err)
		t.Error(crash.Error())
		switch {
		case crash.Phase == topology.Closing:
			t.run.failLater(crash)
			_ = t.role.ended(crash) // It was closing, so it has not returned early.
			return
		case crash.Phase == topology.Starting && first:
			t.run.abort(crash)
			return
		}
		if fruitless++; t.role.crashed(crash) {
			fruitless = 1
		}
		if !t.restart(crash, fruitless) {
			return
		}
	}
}

// live runs the component once. Its error is a [*topology.Crash] unless it is fatal.
func (t *task) live() (err error) {
	ctx, cancel := context.WithCancelCause(t.run.ctx)
	defer cancel(nil)
	header, _, _ := strings.Cut(string(debug.Stack()), "[")
	l, began := &life{cancel: cancel, goroutine: header}, time.Now()
	t.alive.Store(false)
	t.life.Store(l)
	defer t.life.Store(nil)
	defer func() {
		if value := recover(); value != nil {
			err = &topology.Crash{Phase: topology.Running, Cause: fmt.Sprint("panic: ", value), Trace: string(debug.Stack())}
		}
		if err != nil && !topology.IsFatal(err) {
			err = l.explain(err, context.Cause(ctx), time.Since(began))
		}
	}()
	return t.node.Component.Run(ctx, t.role)
}

// explain adds to a component's error what the host knows of its end.
func (l *life) explain(err, cancelled error, ran time.Duration) *topology.Crash {
	var crash, verdict *topology.Crash
	if !errors.As(err, &crash) {
		crash = &topology.Crash{Phase: topology.Running, Cause: err.Error(), Err: err}
		if l.traits.Load() == nil {
			crash.Phase = topology.Starting
		}
	}
	if errors.As(cancelled, &verdict) {
		crash.Phase, crash.Cause, crash.Hint, crash.Blameless = verdict.Phase, verdict.Cause, verdict.Hint, false
	}
	crash.Ran = ran
	return crash
}

func (t *task) identify(err error) *topology.Crash {
	var crash *topology.Crash
	errors.As(err, &crash)
	crash.Kind, crash.Component, crash.Task = t.node.Kind(), t.node.ID, t.info.TaskID
	return crash
}

// restart waits until the task may start again, or aborts the run if it may not.
// The crash is the nth in a row without progress.
func (t *task) restart(crash *topology.Crash, nth int) bool {
	if !crash.Blameless && !allows(t.run.host.Restarts, DefaultRestarts, nth) {
		crash.Next = "giving up, since restarts are off"
		if nth > 1 {
			crash.Next = fmt.Sprintf("giving up after %d deaths in a row without progress; --restarts forever lifts the limit", nth)
		}
		t.run.abort(crash)
		return false
	}
	delay, when := time.Duration(0), "now"
	if nth > 1 {
		delay = backoff(firstRestartDelay, nth-1)
		when = "in " + delay.String()
	}
	crash.Next = "restarting " + when + crash.Next
	t.report(crash)

	var stop <-chan struct{}
	if t.info.IsSpout {
		stop = t.run.stopping.Done()
	}
	select {
	case <-time.After(delay):
	case <-stop:
	case <-t.run.ctx.Done():
		return false
	}
	if isClosed(stop) {
		_ = t.role.ended(nil) // A spout's never fails.
		return false
	}
	t.restarts.Add(1)
	return true
}

// report logs a crash. The evidence is left out if it is the same as last time.
func (t *task) report(crash *topology.Crash) {
	n, shown := t.node, *crash
	n.errorsMu.Lock()
	if n.lastCrash == crash.Cause {
		shown.Command, shown.Dir, shown.Exit, shown.Trace, shown.Stderr, shown.Hint = "", "", "", "", "", ""
	}
	n.lastCrash = crash.Cause
	n.errorsMu.Unlock()
	if crash.Blameless {
		t.run.log.Warn(fmt.Sprintf("%s %s; %s", t, crash.Cause, crash.Next))
	} else {
		t.run.log.Error(shown.Error())
	}
}
