// Package conformance tests a spout or bolt, in any language, against Storm's
// multilang protocol. It is the library behind "stormhost check".
//
// [Check] plays Storm to the component and returns a [Report]. It needs to know
// nothing of the component but a tuple that it accepts. A failure means that
// Storm would die, hang or lose data; a bad habit, or a fault that shows only
// under some option, is a warning; and a case that the component gave no chance
// to judge is not run.
//
// The component really runs, several times over but never twice at once, and does
// whatever it does with its input.
package conformance

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/stormhost/stormhost/internal/driver"
	"github.com/stormhost/stormhost/multilang"
	"github.com/stormhost/stormhost/shell"
	"github.com/stormhost/stormhost/topology"
)

// DefaultTimeout is the [Options.Timeout] of a check that sets none.
const DefaultTimeout = driver.DefaultTimeout

// Options say what a component is and which cases to run. The zero value runs
// every case on a bolt that takes one string.
type Options struct {
	Spout bool

	// Inputs are tuples that a bolt accepts. The more of its paths they reach, the
	// more is judged. None means ["hello world"].
	Inputs [][]any
	// Source, Stream and Fields say where the inputs come from, to a bolt that
	// cares. Empty means "source", "default" and no names.
	Source, Stream string
	Fields         []string
	// Outputs are the fields of each stream that the component emits. Without
	// them, streams and the number of values are not judged.
	Outputs map[string][]string
	Config  topology.Config

	// Reference says that the component is the reference spout or bolt of
	// docs/check.md, and adds the cases that test an adapter through it. The
	// inputs and outputs are then the reference's own.
	Reference bool

	// Run selects cases, Skip leaves some out, and KnownFailing names those that
	// must still fail. Each entry is an id, a group such as "bolt/heartbeat", or a
	// glob; "bolt/" and "spout/" may be left out. No Run means all.
	Run, Skip, KnownFailing []string
	// Strict makes a warning fail the check.
	Strict bool
	// Timeout limits each wait for the component. Its start gets twice as long.
	Timeout time.Duration

	// Typed, if set, is the end of a result's rerun line, in place of the flags and
	// words that stand for the command.
	Typed []string
	// Progress, if set, is called with each result as soon as it is known.
	Progress func(Result)
}

// Check runs the cases on the command. What the component does wrong is in the
// report; see [Report.Err]. The error is for bad options, a command that cannot
// be started, and the end of ctx.
func Check(ctx context.Context, cmd *shell.Cmd, opts Options) (*Report, error) {
	selected, err := Cases(opts)
	if err != nil {
		return nil, err
	}
	s, err := newSuite(ctx, cmd, opts)
	if err != nil {
		return nil, err
	}
	defer s.closeChild()
	report := &Report{Command: cmd.String()}
	for _, c := range selected {
		result := s.result(c)
		if err := cmp.Or(ctx.Err(), s.fatal); err != nil {
			return nil, err
		}
		report.Results = append(report.Results, result)
		if opts.Progress != nil {
			opts.Progress(result)
		}
	}
	report.Incomplete = s.incomplete(report)
	return report, nil
}

// guessedInput is what a bolt gets when the user names no input.
const guessedInput = `["hello world"]`

// inputs returns the tuples for a bolt, as JSON.
func (o *Options) inputs() ([]multilang.Value, error) {
	described := len(o.Inputs) > 0 || len(o.Fields) > 0 || o.Source != "" || o.Stream != ""
	switch {
	case o.Spout && described:
		return nil, errors.New("a spout takes no input")
	case o.Reference && (described || len(o.Outputs) > 0):
		return nil, errors.New("the reference component has inputs and outputs of its own")
	case o.Reference:
		return []multilang.Value{order("echo", `"hello world"`), order("ids", `"x"`)}, nil
	case len(o.Inputs) == 0 && len(o.Fields) > 1:
		return nil, fmt.Errorf("give an input with a value for each of the fields %q", o.Fields)
	case len(o.Inputs) == 0:
		return []multilang.Value{multilang.Value(guessedInput)}, nil
	}
	inputs := make([]multilang.Value, len(o.Inputs))
	for i, values := range o.Inputs {
		var err error
		if inputs[i], err = multilang.AppendArray(nil, values); err != nil {
			return nil, fmt.Errorf("input %d: %w", i+1, err)
		}
		if o.Fields != nil && len(values) != len(o.Fields) {
			return nil, fmt.Errorf("the input %s does not have a value for each of the fields %q", inputs[i], o.Fields)
		}
	}
	return inputs, nil
}
