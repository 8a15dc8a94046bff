package rig

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/stormhost/stormhost/internal/driver"
	"github.com/stormhost/stormhost/internal/text"
	"github.com/stormhost/stormhost/multilang"
)

// hear enters a frame in the step's outcome.
func (c *Component) hear(frame driver.Frame) {
	o, m := &c.outcome, frame.Message
	if frame.Stray {
		o.Logs = append(o.Logs, frame.Text)
	}
	if m == nil {
		return
	}
	c.idle = m.Command == multilang.Sync && m.Idle
	switch m.Command {
	case multilang.Emit:
		o.Emits = append(o.Emits, c.emit(m))
	case multilang.Ack:
		o.Acks = c.finish(o.Acks, "acked", m.ID)
	case multilang.Fail:
		o.Fails = c.finish(o.Fails, "failed", m.ID)
	case multilang.Log:
		o.Logs = append(o.Logs, m.Text)
	case multilang.Error:
		o.Logs, o.Evidence.Reported = append(o.Logs, m.Text), m.Text
	case multilang.Output:
		o.Output += m.Text
	case multilang.Finish:
		o.Finished = true
	}
}

func (c *Component) emit(m *multilang.Message) Emit {
	context := c.driver.Context()
	e := Emit{Component: context.ComponentID, Stream: cmp.Or(m.Stream, multilang.DefaultStream), Values: m.Tuple, ID: m.ID, Task: m.Task}
	switch fields, declared := context.OutputFields[e.Stream]; {
	case len(context.OutputFields) == 0: // its outputs are unknown
	case !declared:
		c.fault("it emitted on the stream %q, which is not among its outputs", e.Stream)
	case len(fields) != m.Len:
		c.fault("it emitted %s, but the stream %q has %s", text.Count(m.Len, "value"), e.Stream, text.Count(len(fields), "field"))
	}
	for _, id := range m.Anchors {
		if number := c.open("anchored to", id); number > 0 && !slices.Contains(e.Anchors, number) {
			e.Anchors = append(e.Anchors, number)
		}
	}
	return e
}

func (c *Component) finish(list []int, verb string, id multilang.Value) []int {
	number := c.open(verb, id)
	if number == 0 {
		return list
	}
	delete(c.held, number)
	return append(list, number)
}

// open returns the number of a tuple that the bolt holds, and otherwise 0.
func (c *Component) open(verb string, id multilang.Value) int {
	switch number, known := c.numbers[id.String()]; {
	case !known:
		c.fault("it %s the id %s, which is no tuple's", verb, []byte(id))
	case number > 0 && !c.held[number]:
		c.fault("it %s tuple %d, which it had already acked or failed", verb, number)
	default:
		return number
	}
	return 0
}

func (c *Component) fault(format string, args ...any) {
	if fault := fmt.Sprintf(format, args...); !slices.Contains(c.outcome.Faults, fault) {
		c.outcome.Faults = append(c.outcome.Faults, fault)
	}
}
