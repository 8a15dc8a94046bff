package protocol_test

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"log/slog"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/stormhost/stormhost/internal/testenv"
	"github.com/stormhost/stormhost/multilang"
	"github.com/stormhost/stormhost/runtime"
	"github.com/stormhost/stormhost/shell"
	"github.com/stormhost/stormhost/topology"
)

// A trial is what one component must do, whatever its language or adapter.
//
// A bolt gets its inputs from task 3. The component's three streams go to task 4,
// which fails the word "bad", and its default stream to tasks 5 and 6 too.
type trial struct {
	inputs  []string // of a bolt, each one JSON value; a spout has none
	config  topology.Config
	emitted []string // "STREAM VALUE", in any order
	failed  []string // the inputs that are failed; the others must be acked
	logged  string
	printed string // on the host's stdout
	endless bool   // the run is stopped once all has been emitted
}

// runTrials runs the named trials on a script whose last argument picks a component.
func runTrials(t *testing.T, table map[string]trial, script shell.Cmd, names ...string) {
	for _, name := range names {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			cmd := script
			cmd.Args = slices.Concat(script.Args, []string{name})
			table[name].run(t, &cmd)
		})
	}
}

// run runs the trial on cmd, with no option set.
func (tr trial) run(t *testing.T, cmd *shell.Cmd) {
	t.Helper()
	ctx, stop := context.WithTimeout(t.Context(), time.Minute)
	defer stop()
	var emitted []string
	record := topology.Func(func(in topology.Tuple, _ topology.Emitter) error {
		emitted = append(emitted, in.Stream+" "+canonicalJSON(in.Value(0)))
		if tr.endless && len(emitted) == len(tr.emitted) {
			stop()
		}
		if in.Text(0) == "bad" {
			return errors.New("a bad word")
		}
		return nil
	})
	source, log, stdout := &trialSpout{waiting: tr.inputs}, new(testenv.Buffer), new(testenv.Buffer)
	host := runtime.Host{Log: slog.New(slog.NewTextHandler(log, nil)), Stdout: stdout}

	err := host.Run(ctx, tr.topology(source, cmd, record))

	require.NoError(t, err, log)
	require.NotErrorIs(t, ctx.Err(), context.DeadlineExceeded, log)
	require.Equal(t, slices.Sorted(slices.Values(tr.emitted)), slices.Sorted(slices.Values(emitted)), log)
	require.ElementsMatch(t, tr.failed, source.failed, log)
	require.ElementsMatch(t, tr.inputs, append(source.acked, source.failed...), log)
	require.Contains(t, log.String(), tr.logged)
	require.Equal(t, tr.printed, stdout.String())
	for _, component := range host.Stats().Components {
		require.Zero(t, component.Restarts, log)
	}
}

func (tr trial) topology(source *trialSpout, child, record topology.Component) *topology.Topology {
	t := topology.New("trial")
	t.Spout("in", topology.SpoutOf(func() *trialSpout { return source })).Outputs("value")
	var node topology.Builder
	if tr.inputs == nil {
		node = t.Spout("child", child)
	} else {
		node = t.Bolt("child", child).Shuffle("in")
	}
	node.Outputs("value").Stream("other", "value").Stream("direct", "value")
	t.Node("child").Config = tr.config

	t.Bolt("out", record).Shuffle("child").
		Subscribe("child", "other", topology.Grouping{Type: topology.Shuffle}).
		Subscribe("child", "direct", topology.Grouping{Type: topology.Direct})
	discard := topology.Func(func(topology.Tuple, topology.Emitter) error { return nil })
	t.Bolt("twins", discard).All("child").Parallelism(2)
	return t
}

// A trialSpout emits each input once, and notes what becomes of it.
type trialSpout struct{ waiting, acked, failed []string }

func (s *trialSpout) Next(_ context.Context, out topology.Emitter) error {
	if len(s.waiting) == 0 {
		return io.EOF
	}
	input := s.waiting[0]
	s.waiting = s.waiting[1:]
	return out.Send(topology.Message{ID: input, Raw: multilang.Value("[" + input + "]")})
}

func (s *trialSpout) Ack(id any) error {
	s.acked = append(s.acked, id.(string))
	return nil
}

func (s *trialSpout) Fail(id any, _ topology.Emitter) error {
	s.failed = append(s.failed, id.(string))
	return nil
}

// canonicalJSON removes what encoders differ in: spaces, escapes and the order of keys.
func canonicalJSON(raw []byte) string {
	var value any
	if err := json.Unmarshal(raw, &value); err != nil {
		return err.Error()
	}
	text, _ := json.Marshal(value)
	return string(text)
}
