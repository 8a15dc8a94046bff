package conformance

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/stormhost/stormhost/internal/driver"
	"github.com/stormhost/stormhost/multilang"
	"github.com/stormhost/stormhost/topology"
)

const (
	directHint = `a direct emit has "task", and gets no task ids: do not wait for any`
	idsHint    = "read one array for every emit that asks for one, even if the caller ignores it"
)

func referenceBoltProbes() []Case {
	return append(valueProbes(), []Case{{
		name: "api/stream", Severity: Fail, probe: with(probeStream),
		Rule: "a bolt can emit on a named stream", want: "an emit on that stream",
		hint: `put the name in "stream"`,
	}, {
		name: "api/direct", Severity: Fail, probe: with(probeDirect),
		Rule: "a bolt can emit to one task", want: "an emit with that task, and an ack", hint: directHint,
	}, {
		name: "api/fail", Severity: Fail, probe: with(probeFail),
		Rule: "a bolt can fail a tuple", want: `{"command":"fail","id":ID}`,
		hint: "fail is like ack, with another command",
	}, {
		name: "api/anchors", Severity: Fail, probe: with(probeAnchors),
		Rule: "a bolt can hold tuples, and anchor one emit to all of them", want: "an emit with every anchor, then the acks",
		hint: `"anchors" lists the id of each`,
	}, {
		name: "api/task-ids", Severity: Fail, probe: with(probeIDs),
		Rule: "an emit returns its own task ids", want: "an emit of the ids", hint: idsHint,
	}, {
		name: "api/source", Severity: Fail, probe: with(probeSource),
		Rule: "a tuple tells its component, stream and task", want: "an emit of those",
		hint: `they are the frame's "comp", "stream" and "task"`,
	}, {
		name: "api/handshake", Severity: Fail, probe: probeHandshakeSeen,
		Rule: "the component sees its config and its context", want: "an emit of those",
		hint: `hand "conf" and "context" to the component as they are`,
	}, {
		name: "api/tick", Severity: Fail, probe: with(probeTickSeen),
		Rule: "ticks reach the bolt", want: `an emit of ["tick"]`,
		hint: "a tick has task -1 like a heartbeat, but another stream",
	}, {
		name: "api/log", Severity: Warn, probe: reporting("log", multilang.Log, ""),
		Rule: "a bolt can log at a level", want: `{"command":"log","msg":TEXT,"level":3}`,
		hint: "warn is level 3",
	}, {
		name: "api/error", Severity: Warn, probe: reporting("error", multilang.Error, "error/none"),
		Rule: "a bolt can report an error and go on", want: `{"command":"error","msg":TEXT}`,
		hint: "an error frame neither fails the tuple nor ends the child",
	}, {
		name: "api/metric", Severity: Warn, probe: reporting("metric", multilang.Metrics, "metrics/registered"),
		Rule: "a bolt can update a metric", want: `{"command":"metrics","name":TEXT,"params":1}`,
		hint: `the value goes in "params"`,
	}, {
		name: "api/exception", Severity: Warn, probe: with(probeException),
		Rule: "an exception in the bolt reaches the host", want: "an error or log frame with its text",
		hint: "catch it and send an error frame, which Storm's UI shows, before you fail the tuple or exit",
	}, {
		name: "api/print", Severity: Warn, probe: with(probePrint),
		Rule: "an ordinary print does not reach the host's pipe", want: "only frames",
		hint: "keep a copy of stdout for the frames, and point stdout at stderr",
	}}...)
}

// obey has the reference bolt carry out one order.
func (s *suite) obey(c *child, action, argument string) (id []string, _ error) {
	id = c.send(order(action, argument))
	return id, s.digest(c, id...)
}

// produces checks that an order makes one emit, anchored to it.
func (s *suite) produces(c *child, action, argument string, want emission) (err error) {
	if want.anchors, err = s.obey(c, action, argument); err != nil {
		return s.explain(c, err)
	}
	return c.expect(want)
}

func probeStream(s *suite, c *child) error {
	return s.produces(c, "stream", `"x"`, emission{stream: otherStream, value: `"x"`})
}

func probeDirect(s *suite, c *child) error {
	c.excused = "emit/direct"
	task := strconv.Itoa(c.sink())
	return s.produces(c, "direct", task, emission{stream: directStream, task: c.sink(), value: task})
}

func probeFail(s *suite, c *child) error {
	c.excused = "error/none"
	id, err := s.obey(c, "fail", "null")
	if err == nil && c.Outcome(id[0]) != multilang.Fail {
		return errors.New("no fail")
	}
	return err
}

func probeAnchors(s *suite, c *child) error {
	var ids []string
	for range 100 {
		ids = append(ids, c.send(order("hold", "null"))...)
	}
	ids = append(ids, c.send(order("release", `"all"`))...)
	if err := s.digest(c, ids...); err != nil {
		return err
	}
	return c.expect(emission{value: `"all"`, anchors: ids})
}

func probeIDs(s *suite, c *child) error {
	c.numbered()
	if err := s.digest(c, c.send(order("echo", `"x"`), order("ids", `"y"`))...); err != nil {
		return err
	}
	return c.expectIDs(`"y"`)
}

func probeSource(s *suite, c *child) error {
	for task, component := range c.Context().Tasks {
		if c.Context().Sources[component] != nil {
			return s.produces(c, "source", "null", emission{value: fmt.Sprintf(`[%q,"default",%d]`, component, task)})
		}
	}
	return notRun("the bolt has no source")
}

func probeHandshakeSeen(s *suite) error {
	const value = `{"a":[1,"` + placeholder + `"]}`
	c, err := s.start(topology.Config{"check.value": multilang.Value(value)}, raw)
	if err != nil {
		return err
	}
	return s.produces(c, "conf", `"check.value"`, emission{value: fmt.Sprintf("[%s,%d]", raw(value), c.Context().TaskID)})
}

func probeTickSeen(s *suite, c *child) error {
	c.Tick()
	id, err := s.obey(c, "echo", "1")
	if err != nil {
		return err
	}
	return c.expect(emission{value: `"tick"`}, emission{value: "1", anchors: id})
}

const (
	marker     = "marker text"
	markerJSON = `"` + marker + `"`
)

// reporting makes a probe of an order that an adapter may have no call for.
func reporting(action string, command multilang.Command, excused string) func(*suite) error {
	return with(func(s *suite, c *child) error {
		c.excused = excused
		if _, err := s.obey(c, action, markerJSON); err != nil {
			return err
		}
		var got error = notRun("it sent no " + string(command) + " frame")
		for _, frame := range c.Take() {
			m := frame.Message
			if m == nil || m.Command != command {
				continue
			}
			if strings.Contains(m.Text+m.Name, marker) && (command != multilang.Log || m.Level == multilang.LevelWarn) &&
				(command != multilang.Metrics || same(m.Params, "1")) {
				return nil
			}
			got = errors.New(driver.Show(frame.Text))
		}
		return got
	})
}

func probeException(s *suite, c *child) error {
	c.unjudged = true
	_, err := s.obey(c, "raise", markerJSON)
	for _, frame := range c.Take() {
		if frame.Message != nil && strings.Contains(frame.Message.Text, marker) {
			return nil
		}
	}
	if err == nil {
		return errors.New("no such frame")
	}
	return err
}

func probePrint(s *suite, c *child) error {
	c.unjudged = true
	if _, err := s.obey(c, "print", markerJSON); err != nil {
		return err
	}
	for _, frame := range c.Take() {
		if frame.Stray {
			return errors.New(driver.Show(frame.Text))
		}
	}
	printed, err := s.lastPrints(c)
	if strings.Contains(printed, marker) {
		return errors.New("at its exit: " + driver.Show(printed))
	}
	return err
}
