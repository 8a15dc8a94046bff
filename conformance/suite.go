package conformance

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/stormhost/stormhost/internal/driver"
	"github.com/stormhost/stormhost/multilang"
	"github.com/stormhost/stormhost/shell"
)

// minPatience is the least time that a check spends on a child that hangs before
// it leaves the other probes out. It keeps the default check to about 30 seconds.
const minPatience = 25 * time.Second

const hungTooOften = notRun("the child has hung too often; mend that, or use --skip or a shorter --timeout")

// A suite is one check in progress.
type suite struct {
	ctx    context.Context
	cmd    *shell.Cmd
	opts   Options
	inputs []multilang.Value
	cases  []Case

	outcomes map[string]*outcome // by name; for a watch, once it has judged a frame
	running  *outcome            // of the probe in progress
	child    *child
	wasted   time.Duration // on probes that timed out
	fatal    error         // the child could not be started

	// What the first probes learn.
	startup    time.Duration
	badGuess   bool // the bolt died of guessedInput
	pace       pace
	emits      emitHabits
	takesAll   *bool // the variations of the handshake; nil until tried
	exitsAtEOF bool
}

// An outcome is what came of a case.
type outcome struct {
	err     error // nil, notRun, or a fault
	probe   string
	sent    []string
	elapsed time.Duration
}

// notRun says why a case could not be judged.
type notRun string

func (n notRun) Error() string { return string(n) }

// A fault is a broken rule. Any error but notRun counts as one; this type adds to it.
type fault struct {
	error
	severity   Status // empty means the case's
	want, hint string // empty means the case's
}

func (f fault) Unwrap() error { return f.error }

func warning(err error, hint string) error {
	if err == nil || errors.As(err, new(notRun)) {
		return err
	}
	return fault{error: err, severity: Warn, hint: hint}
}

func newSuite(ctx context.Context, cmd *shell.Cmd, opts Options) (*suite, error) {
	if opts.Timeout < 0 {
		return nil, errors.New("the timeout is negative")
	}
	opts.Timeout = cmp.Or(opts.Timeout, DefaultTimeout)
	inputs, err := opts.inputs()
	return &suite{
		ctx: ctx, cmd: cmd, opts: opts, inputs: inputs,
		cases: catalogue(opts.Spout, opts.Reference), outcomes: map[string]*outcome{},
	}, err
}

func (s *suite) named(name string) *Case {
	return &s.cases[slices.IndexFunc(s.cases, func(c Case) bool { return c.name == name })]
}

// works reports whether a probe has been tried and has passed.
func (s *suite) works(name string) bool {
	return s.outcomes[name] != nil && s.outcomes[name].err == nil
}

// moment is how long to wait for what a correct child need not do.
func (s *suite) moment() time.Duration { return s.opts.Timeout / 10 }

// try returns the outcome of a case. A probe runs once, after those it builds on.
func (s *suite) try(c *Case) *outcome {
	if o := s.outcomes[c.name]; o != nil && c.probe != nil {
		return o
	}
	blocked := s.prepare(c)
	switch {
	case c.watch != nil && s.outcomes[c.name] != nil:
	case c.watch != nil && !s.works(casePid):
		s.outcomes[c.name] = &outcome{err: s.blockedBy(casePid)}
	case c.watch != nil:
		s.outcomes[c.name] = &outcome{err: notRun(c.unseen)}
	case blocked != nil:
		s.outcomes[c.name] = &outcome{err: blocked}
	default:
		s.outcomes[c.name] = s.probe(c)
	}
	return s.outcomes[c.name]
}

// prepare tries the cases that c builds on, and says if they leave it no chance.
func (s *suite) prepare(c *Case) error {
	for _, name := range c.needs {
		if s.withheld(name) {
			return notRun(s.named(name).ID + " is skipped")
		} else if s.try(s.named(name)).err != nil {
			return s.blockedBy(name)
		}
	}
	for _, name := range c.after {
		if !s.withheld(name) {
			s.try(s.named(name))
		}
	}
	if s.wasted+s.opts.Timeout > max(minPatience, s.opts.Timeout*5/2) {
		return hungTooOften
	}
	return nil
}

// withheld reports whether the user has skipped a case whose frames some adapters
// cannot take, and which no other case then sends. Any other skipped case still
// runs, unreported, for those that build on it.
func (s *suite) withheld(name string) bool {
	optional := name == caseHeartbeat
	if s.opts.Spout {
		optional = name == caseActivate
	}
	return optional && s.named(name).matches(s.opts.Skip)
}

func (s *suite) blockedBy(name string) error {
	if err := s.outcomes[name].err; errors.As(err, new(notRun)) {
		return err
	}
	return notRun(s.named(name).ID + " must pass first")
}

func (s *suite) probe(c *Case) *outcome {
	o := &outcome{probe: c.name}
	s.running = o
	began := time.Now()
	o.err = c.probe(s)
	o.elapsed = time.Since(began)
	if errors.Is(o.err, driver.ErrTimeout) || errors.Is(o.err, driver.ErrFlood) || (o.err != nil && o.elapsed > s.opts.Timeout) {
		s.wasted += o.elapsed
	}
	if s.child != nil && s.child.derailed != "" {
		o.err = notRun(s.child.derailed + " must pass first")
	}
	s.release(o.err == nil || errors.Is(o.err, wantedNoIDs))
	return o
}

// incomplete says why a check with no failure is no success either.
func (s *suite) incomplete(report *Report) string {
	switch {
	case s.badGuess:
		return fmt.Sprintf("the bolt cannot take the input %s; name one that it can with --input", guessedInput)
	case report.Count(NotRun) == len(report.Results):
		return "no case could be judged"
	case report.Err() == nil && slices.ContainsFunc(s.cases, s.abandoned):
		return "cases were left out because " + string(hungTooOften)
	}
	return ""
}

// abandoned reports whether a case that could fail the check was left out to save time.
func (s *suite) abandoned(c Case) bool {
	o := s.outcomes[c.name]
	return o != nil && errors.Is(o.err, hungTooOften) && (c.Severity == Fail || s.opts.Strict)
}
