package conformance

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/stormhost/stormhost/internal/driver"
	"github.com/stormhost/stormhost/multilang"
)

func boltProbes() []Case {
	beating := []string{caseHeartbeat}
	return []Case{{
		name: "tuple/flush", Severity: Warn, probe: with(probeFlush),
		Rule: "a bolt flushes its ack without waiting for more input",
		want: "the ack, with nothing more sent",
		hint: "flush stdout before each read; on Storm the ack waits for the next heartbeat, up to a second",
	}, {
		name: "tuple/together", Severity: Fail, probe: with(probeTogether),
		Rule: "one read may hold several frames",
		want: "an answer to each",
		hint: `keep what follows the line "end" for the next frame`,
	}, {
		name: "tuple/non-ascii", Severity: Fail, probe: with(probeNonASCII),
		Rule: "a tuple may hold any UTF-8",
		want: "the same answers as to ASCII, and the text intact",
		hint: "decode stdin and encode stdout as UTF-8, exactly once, whatever the locale",
	}, {
		name: "heartbeat/null-comp", Severity: Fail, needs: beating, probe: with(probeNullComp),
		Rule: `the "comp" of a heartbeat may be null, as Storm sends it`,
		want: `{"command":"sync"}`,
		hint: "recognise a heartbeat by its stream and task, and let its component be null",
	}, {
		name: "heartbeat/awaiting-ids", Severity: Fail, needs: beating, probe: with(probeHeartbeatFirst),
		Rule: "a heartbeat may come between an emit and its task ids",
		want: "that it carries on, and a sync",
		hint: "while you wait for an array, queue every object for later",
	}, {
		name: "task-ids/after-tuples", Severity: Fail, probe: with(probeTuplesFirst),
		Rule: "more tuples may come between an emit and its task ids",
		want: "an answer to each of them",
		hint: "while you wait for an array, queue every object for later",
	}, {
		name: "stdout/back-pressure", Severity: Fail, needs: beating, probe: with(probeBackPressure),
		Rule: "a child waits while its stdout is full",
		want: "every frame, whole, once the host reads again",
		hint: "keep stdout blocking, and repeat a write that took only part of a frame",
	}, {
		name: "tick/survive", Severity: Fail, probe: with(probeTick),
		Rule: "a bolt takes a tick and goes on reading",
		want: "that it carries on; an ack is optional",
		hint: `a tick has task -1 and stream "__tick", and its value is a number; it must not be taken for ordinary input`,
	}, {
		name: "tick/recognise", Severity: Warn, needs: []string{caseHeartbeat, "tick/survive"}, probe: probeTickKnown,
		Rule: "a bolt that gets ticks tells them from its input",
		want: "no error frame and no fail",
		hint: `look for stream "__tick" before you use the values`,
	}}
}

func probeFlush(s *suite, c *child) error {
	if s.pace == prompt {
		return nil
	} else if s.pace != late {
		return notRun("it acks only on ticks, or not at all")
	}
	began := time.Now()
	if err := s.work(c); err != nil {
		return err
	}
	s.running.sent = nil
	c.Timeout = (2*time.Since(began) + 2*s.moment()).Round(s.moment())
	return c.AwaitFinish(c.send(s.inputs[0])...)
}

func probeTogether(s *suite, c *child) error {
	var ids []string
	c.Together(func() { ids = c.send(slices.Repeat(s.inputs[:1], 3)...) })
	return s.digest(c, ids...)
}

// probeNonASCII adds to the longest string of an input. It first adds ASCII, to
// see whether the bolt minds any change.
func probeNonASCII(s *suite, c *child) error {
	input := lengthen(s.inputs[0], placeholder)
	if input == nil {
		return notRun("its first input has no string")
	}
	c.unjudged = true
	if s.digest(c, c.send(input)...) != nil || complaint(c.Take()) != nil {
		return notRun("it does not take a changed input")
	}
	c.unjudged, c.Rewrite, s.running.sent = false, raw, nil
	if err := s.digest(c, c.send(input)...); err != nil {
		return err
	}
	frames := c.Take()
	for _, emit := range driver.Messages(frames, multilang.Emit) {
		// The first character as Latin-1 would read it, and as a decoder that gives up does.
		if text := fmt.Sprint(emit.Tuple.Decode()); strings.Contains(text, "Ã©") || strings.Contains(text, "\uFFFD\uFFFD") {
			return errors.New("an emit of " + driver.Show(text))
		}
	}
	return warning(complaint(frames), "it takes the same tuple in ASCII; unless it means to refuse this one, see that all its text is UTF-8")
}

// lengthen returns a tuple with a suffix on its longest string, or nil.
func lengthen(tuple multilang.Value, suffix string) multilang.Value {
	var longest multilang.Value
	for value := range tuple.Elements() {
		if value.Kind() == multilang.String && len(value) > len(longest) {
			longest = value
		}
	}
	if longest == nil {
		return nil
	}
	old := string(longest)
	return multilang.Value(strings.Replace(string(tuple), old, old[:len(old)-1]+suffix+`"`, 1))
}

// complaint returns the first error or fail among frames.
func complaint(frames []driver.Frame) error {
	for _, frame := range frames {
		if m := frame.Message; m != nil && (m.Command == multilang.Error || m.Command == multilang.Fail) {
			return errors.New(driver.Show(frame.Text))
		}
	}
	return nil
}

func probeNullComp(_ *suite, c *child) error {
	c.Rewrite = func(frame string) string { return strings.Replace(frame, `"comp":"__system"`, `"comp":null`, 1) }
	return c.Settle()
}

func probeHeartbeatFirst(s *suite, c *child) error {
	asked := c.beforeTaskIDs(func(tasks []int) []int {
		c.Heartbeat()
		return tasks
	})
	if err := s.finish(c, c.send(s.inputs...)); err != nil {
		return err
	}
	err := c.Settle()
	switch {
	case err == nil && !asked():
		return wantedNoIDs
	case errors.Is(err, driver.ErrTimeout) && s.pace == prompt && c.AwaitFinish(c.send(s.inputs[0])...) == nil:
		return warning(err, "it drops the heartbeat but lives on; queue every object while you wait for an array")
	}
	return err
}

func probeTuplesFirst(s *suite, c *child) error {
	var more []string
	asked := c.beforeTaskIDs(func(tasks []int) []int {
		more = c.send(s.inputs[0], s.inputs[0])
		return tasks
	})
	if err := s.digest(c, c.send(s.inputs...)...); err != nil {
		return err
	}
	if !asked() {
		return wantedNoIDs
	}
	return s.digest(c, more...)
}

// probeTick is lenient with a bolt whose config asks for no ticks.
func probeTick(s *suite, c *child) error {
	c.unjudged = !s.ticking() && !s.opts.Reference
	c.Tick()
	err := s.work(c)
	if s.ticking() {
		return err
	}
	return warning(err, `this matters only once topology.tick.tuple.freq.secs is set, for this bolt or the whole topology; then skip stream "__tick"`)
}

func probeTickKnown(s *suite) error {
	if !s.ticking() {
		return notRun("the config has no topology.tick.tuple.freq.secs")
	}
	return with(func(_ *suite, c *child) error {
		c.Tick()
		if err := c.Settle(); err != nil {
			return err
		}
		return complaint(c.Take())
	})(s)
}
