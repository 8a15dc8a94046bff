package conformance

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/stormhost/stormhost/internal/driver"
	"github.com/stormhost/stormhost/multilang"
	"github.com/stormhost/stormhost/topology"
)

// A pace is what it takes for a bolt to finish a tuple.
type pace int

const (
	unknownPace pace = iota // or it never does
	prompt
	late // time, or a heartbeat
	onTick
)

// How far a batching bolt is pushed to finish a tuple.
const (
	maxTicks = 60
	maxBatch = 1000
)

// boltBasics are the first cases for a bolt, which learn its ways.
func boltBasics() []Case {
	return []Case{{
		name: caseAlive, Severity: Fail, needs: []string{casePid}, probe: with(probeAlive),
		Rule: "a bolt takes each input and goes on reading",
		want: "an ack or fail, or else a sync after a heartbeat",
		hint: "see that --input is a tuple that the bolt accepts; if it is merely slow, raise --timeout",
	}, {
		name: caseHeartbeat, Severity: Fail, needs: []string{casePid}, probe: with(probeHeartbeat),
		Rule: `a bolt answers each tuple on stream "__heartbeat" with "sync"`,
		want: `{"command":"sync"}`,
		hint: `look for task -1 and stream "__heartbeat"; an adapter from before Storm 0.9.3 does not, so replace it`,
	}, {
		name: caseFinish, Severity: Fail, needs: []string{caseAlive}, after: []string{caseHeartbeat}, probe: probeFinish,
		Rule: "a bolt acks or fails each input",
		want: `{"command":"ack","id":ID} or {"command":"fail","id":ID}`,
		hint: "ack on every path, or the spout replays the tuple for ever; if the topology tracks nothing, say so with -o topology.acker.executors=0",
	}}
}

func (c *child) send(tuples ...multilang.Value) (ids []string) {
	for _, values := range tuples {
		ids = append(ids, c.Tuple(driver.Source{}, values))
	}
	return ids
}

func (s *suite) ticking() bool { return s.opts.Config.Int(topology.KeyTickPeriod, 0) > 0 }

// probeAlive ends with the first input again, since some adapters fail a tuple
// before they die of it.
func probeAlive(s *suite, c *child) error {
	s.starting(c)
	var ids []string
	quick := false
	for i, input := range append(slices.Clone(s.inputs), s.inputs[0]) {
		id := c.send(input)[0]
		ids = append(ids, id)
		err := c.listen(s.moment(), func() bool { return c.Finished(id) })
		if quick = c.Finished(id); err == nil && !quick && s.withheld(caseHeartbeat) {
			err = c.AwaitFinish(id)
			quick = err == nil
		} else if err == nil && !quick {
			c.began = c.began.Add(s.moment()) // That wait need not have been its start.
			beat := c.Heartbeat()
			err = c.Await("any answer", func() bool { return c.Finished(id) || c.Synced() || c.Finished(beat) })
		}
		if err != nil {
			return s.blame(c, err)
		}
		if i == 0 {
			s.started(c)
		}
	}
	if quick && c.Finished(ids...) {
		s.pace = prompt
	}
	if !c.Synced() {
		s.closeChild() // The next probe must not inherit the debt.
	}
	return nil
}

// blame spares a bolt that died of an input that was only a guess.
func (s *suite) blame(c *child, err error) error {
	if !errors.Is(err, driver.ErrExited) || len(s.opts.Inputs) > 0 || s.opts.Reference || c.derailed != "" {
		return s.explain(c, err)
	}
	sent := s.running.sent
	if idle, startErr := s.start(nil, nil); startErr == nil && probeHeartbeat(s, idle) == nil {
		s.badGuess = true
		return notRun("it needs an --input")
	}
	s.running.sent = sent
	return err
}

func probeHeartbeat(s *suite, c *child) error {
	for range 2 {
		id := c.Heartbeat()
		if err := c.Await("its sync", func() bool { return c.Synced() || c.Finished(id) }); err != nil {
			return s.explain(c, err)
		}
		if !c.Synced() {
			return fmt.Errorf(`{"command":%q,"id":%q}`, c.Outcome(id), id)
		}
	}
	return nil
}

// probeFinish tries what may make a bolt finish its inputs, the gentlest first.
func probeFinish(s *suite) error {
	if s.pace == prompt {
		return nil
	}
	if s.opts.Config.Int(topology.KeyAckers, 1) == 0 {
		return notRun("the topology has no ackers")
	}
	if s.works(caseHeartbeat) && with(probeBatching)(s) == nil {
		if s.pace == onTick && !s.ticking() {
			return warning(errors.New("an ack only after ticks, which the config does not ask for"),
				"if the topology sets a tick period, say so with -o topology.tick.tuple.freq.secs=N")
		}
		return nil
	}
	c, err := s.start(nil, nil)
	if err != nil {
		return err
	}
	ids := c.send(s.inputs...)
	if err = s.awaitLate(c, ids); err == nil {
		s.pace = late
	} else if errors.Is(err, driver.ErrTimeout) && s.works(caseHeartbeat) {
		c.Timeout = s.moment()
		c.send(slices.Repeat(s.inputs[:1], maxBatch)...)
		if c.AwaitFinish(ids...) == nil {
			return warning(err, "it acks only once more tuples have come, so the last ones of a burst time out; finish them on a tick")
		}
	}
	return err
}

func probeBatching(s *suite, c *child) error {
	ids := c.send(s.inputs...)
	if err := c.Settle(); err != nil {
		return err
	}
	if err := c.listen(s.moment(), func() bool { return c.Finished(ids...) }); err != nil {
		return err
	} else if c.Finished(ids...) {
		s.pace = late
		return nil
	}
	c.unjudged = !s.ticking() // It has not been written for ticks, perhaps.
	if err := c.tickUntil(ids); err != nil {
		return err
	}
	s.pace = onTick
	return nil
}

func (c *child) tickUntil(ids []string) error {
	for range maxTicks {
		c.Tick()
		if err := c.Settle(); err != nil || c.Finished(ids...) {
			return err
		}
	}
	return fmt.Errorf("no ack or fail after %d ticks", maxTicks)
}

// awaitLate waits for acks, with heartbeats as on Storm.
func (s *suite) awaitLate(c *child, ids []string) error {
	var beat time.Time
	for _, id := range ids {
		err := c.Poll(c.Timeout, "an ack or fail of each tuple", func() bool {
			if s.works(caseHeartbeat) && time.Since(beat) > s.moment() {
				beat = time.Now()
				c.Heartbeat()
			}
			return c.Finished(id)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// digest waits until the bolt has dealt with the tuples, as far as it ever does,
// and has shown that it is still reading.
func (s *suite) digest(c *child, ids ...string) error {
	if err := s.finish(c, ids); err != nil || !s.works(caseHeartbeat) {
		return err
	}
	return c.Settle()
}

func (s *suite) finish(c *child, ids []string) error {
	switch {
	case s.pace == prompt:
		return c.AwaitFinish(ids...)
	case s.pace == late:
		return s.awaitLate(c, ids)
	case s.pace == onTick:
		return c.tickUntil(ids)
	case !s.works(caseHeartbeat):
		return notRun("it neither acks nor answers heartbeats")
	}
	return nil
}
