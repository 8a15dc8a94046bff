package runtime

import (
	"fmt"
	goruntime "runtime"
	"strings"
	"time"

	"github.com/stormhost/stormhost/topology"
)

const (
	sweepPeriod = 100 * time.Millisecond
	slowStart   = 5 * time.Second // when a task that is still starting gets a warning
	idleHint    = 3 * time.Second
)

// limits are a task's timeouts. Zero is none.
type limits struct{ message, silence, start time.Duration }

func (h *Host) limits(conf topology.Config) (l limits) {
	if h.NoTimeouts {
		return l
	}
	const usual = 30 * time.Second
	if conf.Bool(topology.KeyEnableTimeouts, true) {
		l.message = conf.Seconds(topology.KeyMessageTimeout, usual)
	}
	l.silence = conf.Seconds(topology.KeySubprocessTimeout, conf.Seconds(topology.KeyWorkerTimeout, usual))
	l.start = conf.Seconds(topology.KeyStartTimeout, max(10*l.silence, usual))
	return l
}

// sweep lets time pass for every task, until the run ends. It is the only clock
// of ticks and timeouts, so tuples pay nothing for either.
func (r *run) sweep() {
	ticker := time.NewTicker(sweepPeriod)
	defer ticker.Stop()
	var idle idleWatch
	for last := time.Now(); ; {
		select {
		case <-r.ctx.Done():
			return
		case <-ticker.C:
		}
		// Time in which the host itself did not run, as after Ctrl-Z, is not held against anyone.
		now := time.Now()
		elapsed := min(now.Sub(last), 5*sweepPeriod)
		last = now
		for _, t := range r.tasks {
			t.watch(elapsed, t.role.sweep(elapsed))
		}
		idle.check(r, elapsed)
	}
}

// watch tells a task that is starting, slow or held up from one that hangs.
func (t *task) watch(elapsed time.Duration, busy bool) {
	l := t.life.Load()
	if l == nil {
		return
	}
	alive := t.alive.Swap(false)
	if alive {
		l.started.Store(true)
	}
	if t.blocked.Load() > 0 {
		t.blockedFor.Add(int64(elapsed))
	}
	traits := l.traits.Load()
	switch {
	case l.condemned != nil:
		if l.silence += elapsed; traits == nil && l.silence > max(t.run.grace, DefaultGrace) {
			t.abandon(l, l.condemned)
		}
		return
	case alive || t.blocked.Load() > 0 || t.paused.Load() > 0 || (!busy && traits != nil):
		l.silence = 0
		return
	}
	l.silence += elapsed
	passed := func(limit time.Duration) bool { return limit > 0 && l.silence >= limit }
	switch {
	case !l.started.Load() && passed(t.limits.start):
		t.condemn(l, topology.Starting, fmt.Sprintf("still starting after %s", t.limits.start), topology.KeyStartTimeout)
	case !l.started.Load() && traits == nil && passed(slowStart) && t.firstOf("handshake"):
		t.run.log.Warn(fmt.Sprintf("%s is still starting after %s; if it is a script, does it call run(), and flush its stdout?", t, slowStart))
	case !l.started.Load() || !passed(t.limits.silence):
	case !t.info.IsSpout:
		t.condemn(l, topology.Hung, fmt.Sprintf("silent for %s while it had work", t.limits.silence), topology.KeySubprocessTimeout)
	case traits != nil && traits.Pid != 0 && t.firstOf("silent"):
		t.run.log.Warn(fmt.Sprintf("%s has been silent for %s; it may just be waiting for its source", t, t.limits.silence))
	}
}

// condemn ends a life. A child is killed; Go code that hangs cannot be.
func (t *task) condemn(l *life, phase topology.Phase, cause, setting string) {
	verdict := &topology.Crash{Phase: phase, Cause: cause, Hint: "if it is only slow, raise " + setting}
	l.condemned, l.silence = verdict, 0
	if traits := l.traits.Load(); traits != nil && traits.Pid == 0 {
		t.abandon(l, verdict)
	} else {
		l.cancel(verdict)
	}
}

// abandon aborts the run over a goroutine that does not return.
func (t *task) abandon(l *life, verdict *topology.Crash) {
	crash := *verdict
	dump := make([]byte, 4<<20)
	for stack := range strings.SplitSeq(string(dump[:goruntime.Stack(dump, true)]), "\n\n") {
		if strings.HasPrefix(stack, l.goroutine) {
			crash.Trace = stack
		}
	}
	crash.Next = "ending the run, since code in the host's own process cannot be restarted"
	t.run.abort(t.identify(&crash))
}

// An idleWatch notices that no tuple moves.
type idleWatch struct {
	moves  int64
	idle   time.Duration
	hinted bool
}

func (w *idleWatch) check(r *run, elapsed time.Duration) {
	h := r.host
	if r.stopping.Err() != nil || (h.UntilIdle == 0 && (w.hinted || h.For > 0)) {
		return
	}
	moves, still := int64(0), isClosed(r.allReady)
	for _, t := range r.tasks {
		c := t.role.counts()
		moves += c.Emitted + c.Acked + c.Failed + c.Replayed
		l := t.life.Load()
		starting := t.info.IsSpout && !t.isDone() && (l == nil || !l.started.Load())
		still = still && c.Queued == 0 && !starting
	}
	for _, b := range r.bolts {
		still = still && !b.status().reading
	}
	if w.idle += elapsed; moves != w.moves || !still || r.spoutsFinished() {
		w.moves, w.idle = moves, 0
	}
	switch {
	case h.UntilIdle > 0 && w.idle >= h.UntilIdle:
		r.stop()
	case h.UntilIdle == 0 && w.idle >= idleHint:
		w.hinted = true
		r.log.Info(fmt.Sprintf("no tuple has moved for %s. If the input is over, press Ctrl-C; --until-idle 2s ends such a run by itself", idleHint))
	}
}
