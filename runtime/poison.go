package runtime

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/stormhost/stormhost/internal/text"
	"github.com/stormhost/stormhost/topology"
)

// maxConvictions is how many different tuples in a row may kill a task. After
// that the fault is taken to lie with the bolt.
const maxConvictions = 50

// A search looks for the tuple that kills a bolt. The successor gets the
// unfinished tuples, the suspects, in trials of 1, 2, 4 and so on. Each crash
// starts that again, so the poison ends up first and alone, and only then is it
// blamed.
type search struct {
	suspects []delivery
	size     int   // of the next trial
	known    bool  // the first suspect is a replay of a tuple that has killed before
	first    int64 // the number of the current trial's first tuple,
	trial    int64 // and of its last, or 0
	alone    int64 // the number of a tuple that a crash now would convict, or 0

	// patience is how long a trial waits for a bolt that holds its tuples. It grows
	// when the bolt dies later than that, as one that works in batches does.
	patience, waited time.Duration

	narrowest   int // the smallest trial that has led to a crash, since the last progress
	strikes     int
	convictions int // in a row
}

func (s *search) isolate(d delivery) { s.suspects, s.size, s.known = append(s.suspects, d), 1, true }

// searching reports whether the queue must wait.
func (b *bolt) searching() bool {
	return len(b.search.suspects) > 0 || (b.search.trial > 0 && !b.trialIsOver())
}

func (b *bolt) trialIsOver() bool {
	return b.unread == 0 && (b.ledger.open == 0 || (b.acks && b.search.waited >= b.search.patience))
}

func (b *bolt) trialIsDue() bool { return len(b.search.suspects) > 0 && b.trialIsOver() }

func (b *bolt) takeSuspects(buf []topology.Tuple) []topology.Tuple {
	s := &b.search
	n := min(s.size, len(s.suspects))
	s.first, s.alone = b.ledger.last+1, 0
	if n == 1 && b.ledger.open == 0 && (b.finished == 0 || s.known) {
		s.alone = s.first
	}
	for _, d := range s.suspects[:n] {
		buf = append(buf, b.hand(d))
	}
	if !s.known {
		b.tally.Redelivered += int64(n)
	}
	clear(s.suspects[:n])
	s.suspects, s.size, s.trial = s.suspects[n:], min(2*s.size, maxWindow), b.ledger.last
	s.known, s.waited, b.ticks.hurry = false, 0, 0
	return buf
}

// sweepSearch lets time pass for a trial whose tuples the bolt holds.
func (b *bolt) sweepSearch(elapsed time.Duration) {
	s := &b.search
	switch {
	case !b.searching():
		s.trial = 0
	case b.unread == 0 && b.ledger.open > 0:
		s.waited += elapsed
		b.ticks.hasten()
	}
}

func (b *bolt) crashed(c *topology.Crash) (progress bool) {
	b.mu.Lock()
	finished := b.finished
	culprit, guilty, progress := b.inquest(c)
	left, acks := len(b.search.suspects), b.acks
	b.finished, b.idle, b.hungry, b.window.probe = 0, false, false, 0
	b.mu.Unlock()

	if left > 0 {
		c.Next = fmt.Sprintf("; its successor gets %s again", text.Count(left, "unfinished tuple"))
	}
	f := &failure{at: b.node, cause: errors.New(string(c.Phase) + ": " + c.Cause)}
	f.poison = culprit.tree != nil && culprit.tree.root != nil
	switch {
	case guilty && acks:
		c.Next = "; the tuple kills it even alone, and has failed" + c.Next
		b.node.poisoned.Store(true)
		if culprit.tree == nil {
			b.bury(culprit, f)
		}
		culprit.tree.fail(f)
	case guilty:
		c.Next = "; the tuple that it was working on is lost, since it does not ack" + c.Next
		b.bury(culprit, f)
	}
	switch {
	case finished > 0 && b.info.Stateful:
		c.Next += "; its state is lost, so results may be wrong (if it keeps none, declare stateless: true)"
		b.run.losses.state(b.node.ID)
	case finished > 0 && !b.node.Stateless:
		c.Next += "; what it had in memory is gone"
	}
	return progress
}

// inquest makes suspects of the unfinished tuples, and takes out the culprit if
// there is one.
func (b *bolt) inquest(c *topology.Crash) (culprit delivery, guilty, progress bool) {
	s := &b.search
	held, inTrial := b.ledger.open-b.unread, s.trial > b.read
	innocent := c.Blameless || c.Phase == topology.Starting
	// If acks are not required, the oldest open tuple is the one that it was working
	// on, unless it sends them all the same and the last few have died with it.
	unsure := b.buffers && b.finished > 0 && b.ledger.open > 1 && b.node.hasAcked.Load() &&
		c.Phase == topology.Running && strings.HasPrefix(c.Exit, "signal:")
	guilty = !innocent && !unsure && b.ledger.open > 0 && (!b.acks || (b.ledger.open == 1 && b.ledger.find(s.alone) != nil))
	if b.finished > 0 {
		s.convictions, s.narrowest, s.strikes = 0, 0, 0
	}
	progress = b.finished > 0 || c.Blameless || (b.ledger.open == 0 && c.Ran >= steady)

	var unfinished []delivery
	read := 0 // of those, how many came before the current trial
	for n, d := range b.ledger.through(b.ledger.last) {
		if n < s.first {
			read++
		}
		unfinished = append(unfinished, b.ledger.remove(n, d))
	}
	if len(unfinished) > 0 && c.Phase != topology.Starting {
		if c.LastSent = describe(unfinished[0]); held > 1 && b.acks {
			c.LastSent += fmt.Sprintf(" (the oldest of %s that it held)", text.Count(held, "tuple"))
		}
	}
	switch {
	case guilty && b.acks && unfinished[0].tree == nil && s.strikes == 0:
		// Nobody can replay it, so it gets a second trial: the first may have been bad luck.
		guilty, progress, s.strikes = false, true, 1
	case guilty:
		culprit, unfinished, s.strikes = unfinished[0], unfinished[1:], 0
		if culprit.tree == nil || culprit.tree.victim != b.node {
			s.convictions++
		}
		b.tally.Failed++
		progress = true
	case innocent || held == 0 || b.finished > 0:
	case inTrial && read > 0:
		// It survived reading those that it held, so the trial that it died in goes first.
		size := len(unfinished) - read
		progress = s.narrowest == 0 || size < s.narrowest
		s.narrowest, unfinished = size, slices.Concat(unfinished[read:], unfinished[:read])
		if b.ticks.period > 0 { // Or that trial has only filled a batch, which a tick ends too.
			s.patience = max(s.patience, time.Second)
		}
	case s.size > 0:
		s.patience = min(max(4*s.patience, time.Second), 16*time.Second)
	}
	s.suspects, s.size, s.trial, s.alone, s.known = append(unfinished, s.suspects...), 1, 0, 0, false
	b.read, b.forgotten, b.unread, b.unreadBytes = b.ledger.last, b.ledger.last, 0, 0
	return culprit, guilty, progress && s.convictions <= maxConvictions
}
