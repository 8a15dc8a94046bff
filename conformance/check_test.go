package conformance_test

import (
	"context"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stormhost/stormhost/conformance"
	"github.com/stormhost/stormhost/internal/testenv"
	"github.com/stormhost/stormhost/shell"
	"github.com/stormhost/stormhost/topology"
)

// habit returns a component of testdata/habits.py, on Apache's storm.py or on pystorm.
func habit(t *testing.T, class string) *shell.Cmd {
	cmd := shell.Command(filepath.Join(testenv.Virtualenv(t), "bin", "python"), "testdata/habits.py", class)
	cmd.Env = map[string]string{"PYTHONPATH": testenv.ApacheAdapters(t)}
	return cmd
}

// troubles returns the results that are failures or warnings.
func troubles(report *conformance.Report) map[string]conformance.Status {
	found := map[string]conformance.Status{}
	for _, r := range report.Results {
		if r.Status == conformance.Fail || r.Status == conformance.Warn {
			found[r.ID] = r.Status
		}
	}
	return found
}

// quick leaves out the cases that start a child of their own.
var quick = []string{"handshake", "exit", "stdout/buffered"}

func TestOrdinaryComponentsAreJudgedForWhatTheyDo(t *testing.T) {
	t.Parallel()
	const fail, warn = conformance.Fail, conformance.Warn
	type verdicts = map[string]conformance.Status
	type row struct {
		name, class string
		opts        conformance.Options
		want        verdicts
	}
	ticks, untracked := topology.Config{topology.KeyTickPeriod: 1}, topology.Config{topology.KeyAckers: 0}
	short := func(run ...string) conformance.Options {
		return conformance.Options{Run: run, Timeout: 3 * time.Second}
	}
	spout := func(run ...string) conformance.Options { return conformance.Options{Spout: true, Run: run} }
	filter := short("tuple/finish")
	filter.Inputs = [][]any{{"keep"}, {"drop"}}
	each(t, []row{
		{"a plain bolt", "Split", conformance.Options{Strict: true}, verdicts{}},
		{"ticks that it was not written for", "Split", conformance.Options{Config: ticks, Run: []string{"tick"}}, verdicts{"bolt/tick/recognise": warn}},
		{"a tick that kills", "Fragile", short("tick"), verdicts{"bolt/tick/survive": warn}},
		{"batches on ticks", "Batching", conformance.Options{Config: ticks, Skip: quick}, verdicts{}},
		{"batches on ticks that are not set", "Batching", conformance.Options{Skip: quick}, verdicts{"bolt/tuple/finish": warn}},
		{"batches on a timer", "Tickless", conformance.Options{Skip: quick}, verdicts{}},
		{"batches by count", "Counting", short("tuple/finish"), verdicts{"bolt/tuple/finish": warn}},
		{"no acks in an untracked topology", "Silent", conformance.Options{Config: untracked, Skip: quick}, verdicts{}},
		{"no ack on one path", "Filter", filter, verdicts{"bolt/tuple/finish": fail}},
		{"a print under pystorm", "Printing", conformance.Options{Run: []string{"stdout/buffered"}}, verdicts{"bolt/stdout/buffered": fail}},
		{"a farewell", "Polite", conformance.Options{Run: []string{"stdout/buffered"}}, verdicts{"bolt/stdout/buffered": warn}},
		{"a fail and then death", "Throwing", conformance.Options{Inputs: [][]any{{1}}, Run: []string{"tuple"}}, verdicts{"bolt/tuple/survive": fail}},
		{"each tuple within the timeout", "Slow", short("tuple/together"), verdicts{}},
		{"an empty stream name", "Unnamed", short("emit/stream"), verdicts{"bolt/emit/stream": fail}},
		{"a frame with no end line", "Unended", short("frame/json"), verdicts{"bolt/frame/json": fail}},
		{"a sync and then an exit", "Quitting", spout("ack/sync"), verdicts{"spout/ack/sync": fail}},
		{"an error that it outlives", "Complaining", spout("ack/sync"), verdicts{}},
		{
			"an error, a sync and then death", "Forgetful", spout("ack/sync", "fail/sync", "deactivate/sync"),
			verdicts{"spout/ack/sync": fail, "spout/fail/sync": fail, "spout/deactivate/sync": fail},
		},
	}, func(r row) string { return r.name }, func(t *testing.T, r row) {
		report := check(t, habit(t, r.class), r.opts)
		assert.Equal(t, r.want, troubles(report), "%v", report.Results)
		assert.Empty(t, report.Incomplete)
	})
}

func TestWhatWasNotSeenIsNoPass(t *testing.T) {
	t.Parallel()
	report := check(t, habit(t, "Idle"), conformance.Options{Spout: true, Timeout: 3 * time.Second, Run: []string{"emit", "ack", "fail", "task-ids"}})
	assert.Equal(t, len(report.Results), report.Count(conformance.NotRun))
	assert.EqualError(t, report.Err(), "no case could be judged")

	report = check(t, habit(t, "Throwing"), conformance.Options{Run: []string{"tuple", "heartbeat/sync"}})
	assert.Empty(t, troubles(report))
	assert.ErrorContains(t, report.Err(), "name one that it can with --input")
}

func TestChildrenThatHangOrFloodFail(t *testing.T) {
	t.Parallel()
	type row struct{ script, got, hint string }
	const pid = `echo "{\"pid\":$$}"; echo end; `
	each(t, []row{
		{`exec sleep 600`, "waiting for its pid: timed out", "read stdin"},
		{`echo "{\"pid\":$$}"; exec sleep 600`, `unframed: {"pid":`, `"end"`},
		{`cat >/dev/null; ` + pid, "timed out", "flush stdout"},
		{`exec yes`, "waiting for its pid", ""},
		{`yes | tr -d '\n'`, "waiting for its pid", ""},
		{pid + `exec yes '{"command":"log","msg":"again"}
end'`, "waiting for", ""},
		{pid + `echo oops >&2; exit 3`, "it ended with exit status 3", ""},
	}, func(r row) string { return r.script }, func(t *testing.T, r row) {
		report := check(t, shell.Command("sh", "-c", r.script), conformance.Options{Timeout: time.Second, Run: []string{"handshake/pid", "tuple/survive"}})
		require.Error(t, report.Err())
		assert.ErrorContains(t, report.Err(), r.got)
		assert.ErrorContains(t, report.Err(), r.hint)
	})
}

func TestCheckEndsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	_, err := conformance.Check(ctx, broken(t, "bolt", "none"), conformance.Options{Progress: func(conformance.Result) { cancel() }})
	require.ErrorIs(t, err, context.Canceled)
}
