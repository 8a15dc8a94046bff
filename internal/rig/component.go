package rig

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/stormhost/stormhost/internal/driver"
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
		return nil, explain(err, "it to start")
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
	outcome.Evidence.Frames, outcome.Evidence.Stderr = driver.Format(withoutHandshake(c.driver.Trace())), c.driver.Stderr()
	c.outcome = Outcome{Finished: outcome.Finished}
	return outcome, explain(err, "it to finish the step")
}

// explain words a failed wait for someone who tests a component, not its adapter.
func explain(err error, waiting string) error {
	if e, ok := errors.AsType[*driver.Error](err); ok {
		e.Waiting, e.Frames = waiting, withoutHandshake(e.Frames)
		if errors.Is(e, driver.ErrExited) && e.Reported != "" {
			e.Cause = "it crashed, and " + strings.TrimPrefix(e.Cause, "it ")
		}
	}
	return err
}

// withoutHandshake drops a frame that is long, and whose config may hold secrets.
func withoutHandshake(frames []driver.Frame) []driver.Frame {
	return slices.DeleteFunc(frames, func(f driver.Frame) bool { return f.Sent && strings.HasPrefix(f.Text, `{"conf":`) })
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
