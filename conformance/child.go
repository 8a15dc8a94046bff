package conformance

import (
	"context"
	"errors"
	"maps"
	"time"

	"github.com/stormhost/stormhost/internal/driver"
	"github.com/stormhost/stormhost/multilang"
	"github.com/stormhost/stormhost/shell"
	"github.com/stormhost/stormhost/topology"
)

// firstID makes tuple ids like Storm's, which do not survive a trip through a float.
const firstID = -7234567890123456789

// A child is one run of the component, under the eyes of the watches.
type child struct {
	*driver.Driver
	witness
	began    time.Time
	route    func(*multilang.Message) []int
	abort    context.CancelFunc
	derailed string // the id of the watch that it was stopped for
	unjudged bool   // the watches look away
	excused  string // the name of a watch that the child has been told to break
}

// launch starts a new child in place of the last, with more config.
func (s *suite) launch(extra topology.Config) (*child, error) {
	s.closeChild()
	opts := driver.Options{
		Spout: s.opts.Spout, Config: topology.Config{}, Outputs: s.opts.Outputs,
		Inputs:  []driver.Source{{Component: s.opts.Source, Stream: s.opts.Stream, Fields: s.opts.Fields}},
		Timeout: s.opts.Timeout + s.startup, FirstID: firstID,
	}
	if s.opts.Reference {
		describeReference(&opts)
	}
	maps.Copy(opts.Config, s.opts.Config)
	maps.Copy(opts.Config, extra)
	ctx, abort := context.WithCancel(s.ctx)
	d, err := driver.Launch(ctx, s.buffering(), opts)
	if err != nil {
		abort()
		s.fatal = err
		return nil, err
	}
	c := &child{Driver: d, began: time.Now(), route: d.Receivers, abort: abort}
	c.witness = witness{outputs: opts.Outputs, inputs: map[string]*delivery{}}
	d.Observe = func(frame driver.Frame) { s.observe(c, frame) }
	s.child = c
	return c, nil
}

// buffering returns the command without an inherited PYTHONUNBUFFERED, which would
// hide a missing flush that shows on a cluster.
func (s *suite) buffering() *shell.Cmd {
	const name = "PYTHONUNBUFFERED"
	cmd := *s.cmd
	if common, _ := s.opts.Config[topology.KeyEnvironment].(map[string]any); common[name] == nil {
		cmd.Env = map[string]string{name: ""}
		maps.Copy(cmd.Env, s.cmd.Env)
	}
	return &cmd
}

// start returns a new child that is ready for input. The handshake goes through
// rewrite, if that is not nil.
func (s *suite) start(extra topology.Config, rewrite func(string) string) (*child, error) {
	c, err := s.launch(extra)
	if err != nil {
		return nil, err
	}
	c.Rewrite = rewrite
	if _, err := c.Handshake(); err != nil {
		return nil, err
	}
	c.Rewrite = nil
	if s.opts.Spout && s.works(caseActivate) {
		err = c.Command(multilang.Activate, nil)
	}
	if extra == nil && rewrite == nil && err == nil {
		s.running.sent = nil // It is not what the case is about.
	}
	return c, err
}

// with makes a probe of a test that takes any child that is ready. A bolt serves
// for as long as it passes; a spout, which may run out of tuples, serves once.
func with(test func(*suite, *child) error) func(*suite) error {
	return func(s *suite) (err error) {
		c := s.child
		if c == nil {
			if c, err = s.start(nil, nil); err != nil {
				return err
			}
		}
		return test(s, c)
	}
}

// release ends a probe's use of the child.
func (s *suite) release(passed bool) {
	c := s.child
	if c == nil || !passed || c.unjudged || (s.opts.Spout && s.running.probe != casePid) {
		s.closeChild()
		return
	}
	c.Rewrite, c.Drip, c.Receivers, c.Timeout, c.excused = nil, 0, c.route, s.opts.Timeout+s.startup, ""
	c.Take()
}

func (s *suite) closeChild() {
	if s.child != nil {
		s.child.Close()
		s.child.abort()
		s.child = nil
	}
}

// starting gives the child what is left of the time for its start.
func (s *suite) starting(c *child) {
	c.Timeout = max(2*s.opts.Timeout-time.Since(c.began), s.opts.Timeout).Round(s.moment())
}

// started notes how long the component takes to answer at first.
func (s *suite) started(c *child) {
	s.startup = max(s.startup, time.Since(c.began).Round(s.moment()))
	c.Timeout = s.opts.Timeout + s.startup
}

// work has the component do one round of its ordinary work.
func (s *suite) work(c *child) error {
	if s.opts.Spout {
		return c.Command(multilang.Next, nil)
	}
	return s.digest(c, c.send(s.inputs[0])...)
}

// listen handles frames for a while, or until done.
func (c *child) listen(limit time.Duration, done func() bool) error {
	err := c.AwaitWithin(limit, "its answer", done)
	if errors.Is(err, driver.ErrTimeout) {
		return nil
	}
	return err
}

func never() bool { return false }

// explain looks into a timeout, and adds the likely cause as a hint.
func (s *suite) explain(c *child, err error) error {
	var failure *driver.Error
	if errors.Is(err, driver.ErrFlood) {
		return fault{error: err, hint: "it writes without end, and never answers; look for a loop that cannot stop"}
	}
	if !errors.Is(err, driver.ErrTimeout) || !errors.As(err, &failure) {
		return err
	}
	if failure.Unframed != "" {
		return fault{error: err, hint: `what it wrote last is not followed by a newline, "end" and another newline`}
	}
	if m := c.last; m != nil && m.Command == multilang.Emit && !m.WantsTaskIDs() {
		return fault{error: err, hint: `it may be waiting for task ids; none come after an emit with "task" or with "need_task_ids": false`}
	}
	c.Take()
	c.unjudged, c.Timeout = true, s.moment()
	_ = c.Finish() // Only what it writes on its way out matters.
	for _, frame := range c.Take() {
		if m := frame.Message; m != nil && m.Command != multilang.Error && m.Command != multilang.Log {
			return fault{error: err, hint: "it wrote " + driver.Show(frame.Text) +
				" only once its stdin was closed: flush stdout before each read, and do not read past the frame's end"}
		}
	}
	return err
}
