package rig

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/stormhost/stormhost/internal/driver"
	"github.com/stormhost/stormhost/internal/text"
	"github.com/stormhost/stormhost/multilang"
	"github.com/stormhost/stormhost/shell"
	"github.com/stormhost/stormhost/topology"
)

// firstID keeps the ids in frames, which heartbeats use up too, from being taken
// for the numbers of tuples.
const firstID = 1001

// A Component is the [Rig] of one spout or bolt.
type Component struct {
	driver     *driver.Driver
	heartbeats bool
	exited     bool
	idle       bool // only more input can make the bolt act

	sent    int
	numbers map[string]int // of tuples by id; 0 for a tick
	held    map[int]bool
	outcome Outcome
}

// Start starts a component, and activates it if it is a spout.
func Start(ctx context.Context, component topology.Component, opts driver.Options) (*Component, error) {
	opts.Extension, opts.FirstID = true, firstID
	d, err := driver.Launch(ctx, component, opts)
	if err != nil {
		return nil, err
	}
	cmd, isChild := component.(*shell.Cmd)
	c := &Component{driver: d, heartbeats: !isChild || cmd.Heartbeats != shell.Off}
	c.Reset()
	d.Observe = c.hear
	if _, err = d.Handshake(); err == nil && opts.Spout && (!isChild || cmd.Activate != shell.Off) {
		err = d.Command(multilang.Activate, nil)
	}
	if err != nil {
		d.Close()
		return nil, err
	}
	return c, nil
}

// Reset numbers tuples from 1 again. It reports whether the bolt held none.
func (c *Component) Reset() (clean bool) {
	clean = len(c.held) == 0
	c.sent, c.numbers, c.held = 0, map[string]int{}, map[int]bool{}
	return clean
}

// Kill implements [Rig].
func (c *Component) Kill() { c.driver.Close() }

// Do implements [Rig]. The zero Action only waits.
func (c *Component) Do(a Action) (Outcome, error) {
	err := c.act(a)
	if err == nil && a.Enough != nil && !a.Close && !c.exited {
		err = ignoreTimeout(c.driver.Await("what the test expects", func() bool { return c.idle || a.Enough(&c.outcome) }))
	}
	c.driver.Take()
	outcome := c.outcome
	outcome.Evidence.Frames, outcome.Evidence.Stderr = driver.Format(c.driver.Trace()), c.driver.Stderr()
	c.outcome = Outcome{Finished: outcome.Finished}
	return outcome, err
}

func (c *Component) act(a Action) error {
	switch {
	case c.exited:
		return nil
	case a.Close && c.driver.Extension() != nil:
		return c.driver.Cleanup()
	case a.Close:
		return c.driver.Finish()
	case a.Command != "":
		return c.command(a)
	case a.Tick:
		c.numbers[c.driver.Tick()] = 0
	case a.Send != nil:
		c.sent++
		id := c.driver.Tuple(driver.Source{Component: a.From, Stream: a.Stream}, a.Send)
		c.numbers[id], c.held[c.sent], c.outcome.Sent = c.sent, true, c.sent
		if !c.heartbeats {
			return ignoreTimeout(c.driver.AwaitFinish(id))
		}
	}
	if !c.heartbeats {
		return nil
	}
	return c.driver.Settle()
}

// command takes a spout's exit with status 0 for the end of its input.
func (c *Component) command(a Action) error {
	err := c.driver.Command(a.Command, a.ID)
	if e, ok := errors.AsType[*driver.Error](err); ok && e.Reported == "" && strings.HasSuffix(e.Cause, "exit status 0") {
		c.exited, c.outcome.Finished = true, true
		return nil
	}
	return err
}

func ignoreTimeout(err error) error {
	if errors.Is(err, driver.ErrTimeout) {
		return nil
	}
	return err
}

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
