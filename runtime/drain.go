package runtime

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/stormhost/stormhost/internal/text"
)

const (
	minPoll, maxPoll = 200 * time.Microsecond, 20 * time.Millisecond
	drainNotice      = 5 * time.Second
)

// A status is what a drain needs to know of a bolt task at one moment.
type status struct {
	queued, unread, held int
	reading              bool // it has unread tuples, ticks aside
	idle                 bool
	batching             bool // all that it holds came after all that it has finished
	closing              bool
	moves                int64
}

func (b *bolt) status() (s status) {
	b.mu.Lock()
	defer b.mu.Unlock()
	s.unread, s.held = b.backlog()
	s.queued, s.reading, s.idle, s.closing = b.queue.len()+len(b.search.suspects), b.unread > 0, b.idle, b.closing
	s.moves = b.tally.Received + b.tally.Redelivered + b.tally.Emitted + b.tally.Acked + b.tally.Failed
	if s.held > 0 && s.unread == 0 {
		for oldest := range b.ledger.through(b.read) {
			s.batching = oldest > b.newestAck
			break
		}
	}
	return s
}

// A drain ends a run whose spouts have finished or were stopped. It looks at
// all the tasks again and again, and closes each stage once those upstream have
// closed and it has nothing left to do.
type drain struct {
	*run
	status    map[*bolt]status
	over      map[*task]bool // it was done before the bolts were looked at
	lastTicks map[*bolt]bool
	moves     int64
	movedAt   time.Time
	// atRest is whether nothing has moved, or was in between tasks, since the look before.
	atRest bool
}

func (r *run) drain() {
	d := drain{run: r, status: map[*bolt]status{}, over: map[*task]bool{}, lastTicks: map[*bolt]bool{}, movedAt: time.Now()}
	var stoppedAt time.Time
	began, noticed := time.Now(), false
	for poll := minPoll; slices.ContainsFunc(r.tasks, func(t *task) bool { return !t.isDone() }); {
		if d.look(); !d.atRest {
			poll = minPoll
		}
		d.step()

		if r.stopping.Err() != nil && stoppedAt.IsZero() {
			stoppedAt, began, noticed = time.Now(), time.Now(), false
		}
		// After the end of the input, only a drain that stands still is overdue.
		since := d.movedAt
		if !stoppedAt.IsZero() {
			since = stoppedAt
		}
		if !noticed && time.Since(began) >= drainNotice && time.Since(since) >= drainNotice {
			noticed = true
			r.log.Warn(fmt.Sprintf("still draining after %s: %s; press Ctrl-C%s to kill it",
				drainNotice, d.waitsFor(), map[bool]string{false: " twice", true: " again"}[r.interrupted.Load()]))
		}
		if r.drainLimit > 0 && time.Since(since) >= r.drainLimit {
			r.abort(fmt.Errorf("%w after %s: %s", ErrDrainTimeout, r.drainLimit, d.waitsFor()))
		}
		select {
		case <-r.ctx.Done():
			return
		case <-r.changed:
		case <-time.After(poll):
			poll = min(2*poll, maxPoll)
		}
	}
}

func (d *drain) look() {
	moves, heldUp := int64(0), false
	for _, t := range d.tasks {
		t.Flush()
		moves += t.restarts.Load()
		heldUp = heldUp || t.paused.Load() > 0
		if d.over[t] = t.isDone(); d.over[t] {
			moves++
		}
	}
	for _, b := range d.bolts {
		d.status[b] = b.status()
		moves += d.status[b].moves
		// A start has its own limit.
		l := b.life.Load()
		heldUp = heldUp || (l != nil && !l.started.Load() && b.limits.start > 0 && d.status[b].unread > 0)
	}
	for _, s := range d.spouts {
		c := s.counts()
		moves += c.Emitted + c.Replayed
	}
	if d.atRest = moves == d.moves; !d.atRest || heldUp {
		d.moves, d.movedAt = moves, time.Now()
	}
}

// calm reports whether a task is up, and has read all that there is for it.
func (d *drain) calm(b *bolt) bool {
	s := d.status[b]
	return s.closing || (s.queued == 0 && s.unread == 0 && b.traits() != nil && b.blocked.Load() == 0)
}

// parked reports whether a task's tuples wait for nothing but its cleanup.
func (d *drain) parked(b *bolt) bool {
	s, traits := d.status[b], b.traits()
	waited := time.Since(d.movedAt)
	return traits != nil && traits.Cleanup && s.batching && (b.ticks.period == 0 || waited > time.Second) &&
		(s.idle || (b.limits.message > 0 && waited > b.limits.message/2))
}

func (d *drain) step() {
	// quiet stages have nothing more to send unless a tuple is replayed.
	quiet, closed := map[*stage]bool{}, map[*stage]bool{}
	all := func(of map[*stage]bool, s *stage) bool {
		return !slices.ContainsFunc(s.upstream, func(up *stage) bool { return !of[up] })
	}
	allCalm, allParked := d.atRest, true
	var stuck *bolt
	for _, s := range d.stages {
		calm, settled, empty, done := true, true, true, true
		for _, n := range s.nodes {
			for _, t := range n.tasks {
				done = done && d.over[t]
			}
			for _, b := range n.bolts {
				calm = calm && d.calm(b)
				if d.status[b].held == 0 || d.status[b].closing {
					continue
				}
				parked := d.parked(b)
				empty, settled = false, settled && parked
				if all(quiet, s) && d.calm(b) {
					b.hasten()
				}
				if !parked && allParked && d.status[b].idle && b.ticks.period == 0 && b.limits.message > 0 {
					stuck = b
				}
			}
		}
		if n := s.nodes[0]; n.IsSpout {
			calm = !slices.ContainsFunc(n.tasks, func(t *task) bool { return t.role.(*spout).mayEmit() })
			done = done || d.sealed.Load()
		} else if all(closed, s) && calm && settled && (d.atRest || !s.cyclic) {
			d.close(s)
		}
		quiet[s], closed[s] = all(quiet, s) && calm && (empty || settled), done
		allCalm, allParked = allCalm && calm, allParked && settled
	}
	switch {
	case !allCalm:
	case allParked:
		d.seal()
	case stuck != nil:
		stuck.giveUp()
	}
}

// seal lets bolts close ahead of the spouts, if those wait for tuples that only
// a cleanup will finish. No tuple is replayed after that.
func (d *drain) seal() {
	if slices.ContainsFunc(d.bolts, func(b *bolt) bool { return d.status[b].held > 0 }) {
		d.sealed.Store(true)
	}
}

// close gives a stage's tasks their last tick, and once that is read, closes them.
func (d *drain) close(s *stage) {
	ticked := false
	for _, n := range s.nodes {
		for _, b := range n.bolts {
			b.mu.Lock()
			if b.ticks.period > 0 && b.ticks.owed && !b.closing && (!d.lastTicks[b] || b.ticks.due) {
				b.ticks.due, d.lastTicks[b], ticked = true, true, true
				b.nudge()
			}
			ticked = ticked || b.ledger.last > b.read
			b.mu.Unlock()
		}
	}
	if ticked {
		return
	}
	for _, n := range s.nodes {
		for _, b := range n.bolts {
			b.mu.Lock()
			b.closing = true
			b.nudge()
			b.mu.Unlock()
		}
	}
}

func (b *bolt) hasten() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.ticks.hasten()
	b.nudge()
}

// giveUp times out at once what a bolt holds, when nothing can make it act again.
func (b *bolt) giveUp() {
	b.mu.Lock()
	read, idle := b.read, b.idle
	b.mu.Unlock()
	if idle {
		b.expire(read, &TimeoutError{Component: b.node.ID, Task: b.info.TaskID})
	}
}

// mayEmit reports whether a spout may emit without first hearing of a new fail.
func (s *spout) mayEmit() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	waits := s.finished && s.hungry
	return s.waiting > 0 || (!s.isDone() && !waits)
}

// waitsFor names the first few tasks that hold the drain up.
func (d *drain) waitsFor() string {
	var bolts, spouts []string
	for _, b := range d.bolts {
		switch s := d.status[b]; {
		case b.isDone():
		case s.closing:
			bolts = append(bolts, fmt.Sprintf("%s is closing", b))
		case b.traits() == nil:
			bolts = append(bolts, fmt.Sprintf("%s is starting", b))
		case s.queued+s.unread > 0:
			bolts = append(bolts, fmt.Sprintf("%s has %s to read", b, text.Count(s.queued+s.unread, "tuple")))
		case s.held > 0 && !b.node.hasAcked.Load() && b.ticks.period == 0:
			bolts = append(bolts, fmt.Sprintf("%s holds %s and has never acked (%s)", b, text.Count(s.held, "tuple"), acksHint))
		case s.held > 0:
			bolts = append(bolts, fmt.Sprintf("%s holds %s", b, text.Count(s.held, "tuple")))
		}
	}
	for _, s := range d.spouts {
		if pending := s.counts().Pending; pending > 0 && len(bolts) == 0 {
			spouts = append(spouts, fmt.Sprintf("%s has %s pending", s, text.Count(pending, "tuple")))
		} else if s.mayEmit() {
			spouts = append(spouts, fmt.Sprintf("%s has not stopped", s))
		}
	}
	reasons := slices.Concat(spouts, bolts)
	return strings.Join(reasons[:min(len(reasons), 3)], ", ")
}
