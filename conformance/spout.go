package conformance

import (
	"time"

	"github.com/stormhost/stormhost/internal/driver"
	"github.com/stormhost/stormhost/multilang"
)

// emitHabits are what a spout's emits have been seen to do.
type emitHabits struct {
	any, tracked, asking bool
}

const (
	wantSync = `{"command":"sync"}`
	// maxNexts is how many nexts in a row show that a spout keeps going.
	maxNexts = 200
)

const trackedNothing = notRun("it emitted nothing with an id")

// spoutBasics are the first cases for a spout, which learn its ways.
func spoutBasics() []Case {
	return []Case{{
		name: caseActivate, Severity: Fail, needs: []string{casePid}, probe: with(probeActivate),
		Rule: `a spout answers "activate" with "sync"`,
		want: wantSync,
		hint: "sync after every command, even one that you ignore; with Apache's storm.js, define activate(done) and call done; if it is slow to start, raise --timeout",
	}, {
		name: caseNext, Severity: Fail, needs: []string{casePid}, after: []string{caseActivate}, probe: with(probeNext),
		Rule: `a spout answers "next" with its emits, if any, and then "sync"`,
		want: wantSync,
		hint: "return from nextTuple, with or without a tuple: until then the spout hears no ack; if it is merely slow, raise --timeout",
	}, {
		name: caseRepeat, Severity: Fail, needs: []string{caseNext}, probe: with(probeRepeat),
		Rule: `a spout goes on answering "next" when it has nothing to emit`,
		want: wantSync,
		hint: "sync at once rather than wait or exit; stormhost takes exit 0 for the end of the input, but Storm dies of it",
	}}
}

func probeActivate(s *suite, c *child) error {
	if err := c.Command(multilang.Activate, nil); err != nil {
		return s.explain(c, err)
	}
	s.started(c)
	return nil
}

func probeNext(s *suite, c *child) error {
	return s.explain(c, c.Command(multilang.Next, nil))
}

func probeRepeat(s *suite, c *child) error {
	count := 0
	return s.nextUntil(c, func() bool {
		for _, emit := range c.emitted() {
			s.emits.any = true
			s.emits.tracked = s.emits.tracked || emit.ID != nil
			s.emits.asking = s.emits.asking || emit.WantsTaskIDs()
		}
		count++
		return count >= maxNexts && s.emits.any
	})
}

// emitted returns the emits since the frames were last taken.
func (c *child) emitted() []*multilang.Message { return driver.Messages(c.Take(), multilang.Emit) }

// nextUntil sends next until done, or for a moment. Like Storm, it pauses for a
// spout that keeps it waiting.
func (s *suite) nextUntil(c *child, done func() bool) error {
	var began time.Time
	for count := 0; count < 3 || time.Since(began) < s.moment(); count++ {
		if err := c.Command(multilang.Next, nil); err != nil || done() {
			return err
		}
		if count == 0 {
			began = time.Now()
		}
		if count > maxNexts {
			if err := c.listen(time.Millisecond, never); err != nil {
				return err
			}
		}
	}
	return nil
}

// tracked returns an emit with an id.
func (s *suite) tracked(c *child) (found *multilang.Message, _ error) {
	if !s.emits.tracked {
		return nil, trackedNothing
	}
	err := s.nextUntil(c, func() bool {
		for _, emit := range c.emitted() {
			if found == nil && emit.ID != nil {
				found = emit
			}
		}
		return found != nil
	})
	if err != nil || found == nil {
		return nil, trackedNothing
	}
	s.running.sent = nil
	return found, nil
}
