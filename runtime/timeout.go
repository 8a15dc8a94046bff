package runtime

import (
	"fmt"
	"time"

	"github.com/stormhost/stormhost/topology"
)

// A clock times how long a bolt holds tuples. It stands still while the host
// holds the task up. Instead of a time for each tuple, it notes at each sweep
// how far the bolt had read.
type clock struct {
	now   time.Duration
	marks []mark
	due   int64 // the number up to which tuples are overdue, and not yet taken away
	shed  int64 // the number up to which untracked tuples were dropped to save memory
}

type mark struct {
	at   time.Duration
	read int64
}

// overdue returns the number up to which tuples have been held for too long, but
// only once their holder is known to live. If it hangs, they go to its successor.
func (c *clock) overdue(elapsed, timeout time.Duration, read int64, lives, trusted bool) (n int64) {
	if c.now += elapsed; lives {
		n, c.due = c.due, 0
	}
	for len(c.marks) > 0 && c.now-c.marks[0].at >= timeout {
		c.due, c.marks = c.marks[0].read, c.marks[1:]
	}
	if trusted {
		n, c.due = max(n, c.due), 0
	}
	if last := len(c.marks) - 1; last < 0 || c.marks[last].read < read {
		c.marks = append(c.marks, mark{c.now, read})
	}
	return n
}

func (b *bolt) sweep(elapsed time.Duration) (busy bool) {
	traits := b.traits()
	if traits == nil {
		return false
	}
	heldUp := b.paused.Load() > 0 || b.blocked.Load() > 0
	var overdue int64
	b.mu.Lock()
	unread, held := b.backlog()
	if unread > 0 {
		b.tally.Busy += elapsed
	}
	if isClosed(b.run.boltsReady) {
		b.ticks.pass(elapsed)
	}
	if !heldUp {
		b.sweepSearch(elapsed)
	}
	// A child that holds tuples still answers heartbeats. Without those, silence
	// says nothing, and the shorter of the two timeouts decides.
	trusted := traits.Pid == 0 || b.limits.silence == 0 ||
		(traits.NoHeartbeats && unread == 0 && b.limits.message > 0 && b.limits.message <= b.limits.silence)
	if held > 0 && !heldUp && !b.closing && b.limits.message > 0 {
		overdue = b.clock.overdue(elapsed, b.limits.message, b.read, b.alive.Load(), trusted)
	}
	b.nudge()
	busy = !b.closing && (unread > 0 || (held > 0 && !trusted))
	b.mu.Unlock()

	if overdue > 0 {
		b.expire(overdue, &TimeoutError{Component: b.node.ID, Task: b.info.TaskID, After: b.limits.message})
	}
	return busy
}

// expire takes away the tuples up to number n, which the bolt has read and will
// not finish. Tracked ones fail.
func (b *bolt) expire(n int64, cause error) {
	var tracked []delivery
	b.mu.Lock()
	before := b.ledger.open
	for n, d := range b.ledger.through(n) {
		if d := b.ledger.remove(n, d); d.tree != nil {
			tracked = append(tracked, d)
		}
	}
	untracked := before - b.ledger.open - len(tracked)
	b.forgotten = max(b.forgotten, n)
	b.tally.Failed += int64(len(tracked))
	b.nudge()
	b.mu.Unlock()

	if len(tracked) > 0 && !b.node.hasAcked.Load() {
		b.run.abort(fmt.Errorf("%s has never acked a tuple: %w\n  hint:       %s", b.node, cause, acksHint))
		return
	}
	if untracked > 0 {
		b.hintAcks()
	}
	f := &failure{at: b.node, cause: cause}
	for _, d := range tracked {
		b.reject(d, f)
	}
}

// shed drops the copies of the untracked tuples that the bolt holds.
func (b *bolt) shed() {
	if b.clock.shed == b.read {
		return
	}
	for n, d := range b.ledger.through(b.read) {
		if d.tree == nil {
			b.ledger.remove(n, d)
			b.forgotten = max(b.forgotten, n)
			b.hintAcks()
		}
	}
	b.clock.shed = b.read
}

const acksHint = "if it acks in batches, they may need more time; if it is not meant to ack, give it acks: false"

func (b *bolt) hintAcks() {
	if b.firstOf("acks") {
		b.run.log.Warn(fmt.Sprintf("%s leaves tuples unacked, which the host cannot keep for redelivery; %s", b.node, acksHint))
	}
}

func (b *bolt) ended(cleanup *topology.Crash) error {
	var dropped []delivery
	b.mu.Lock()
	closing, last := b.closing, b.ledger.last
	if cleanup != nil {
		for n, d := range b.ledger.through(last) {
			dropped = append(dropped, b.ledger.remove(n, d))
			b.tally.Failed++
		}
	}
	b.mu.Unlock()
	for _, d := range dropped {
		b.reject(d, &failure{at: b.node, cause: fmt.Errorf("%s: %s", cleanup.Phase, cleanup.Cause)})
	}
	if !closing {
		return &topology.Crash{Phase: topology.Running, Cause: "it returned before its input had ended"}
	}
	b.expire(last, errClosed)
	return nil
}
