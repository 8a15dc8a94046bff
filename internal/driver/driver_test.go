package driver_test

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/stormhost/stormhost/internal/driver"
	"github.com/stormhost/stormhost/internal/testenv"
	"github.com/stormhost/stormhost/multilang"
	"github.com/stormhost/stormhost/shell"
	"github.com/stormhost/stormhost/topology"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func start(ctx context.Context, component topology.Component, opts driver.Options) (*driver.Driver, error) {
	d, err := driver.Launch(ctx, component, opts)
	if err != nil {
		return nil, err
	}
	if _, err := d.Handshake(); err != nil {
		d.Close()
		return nil, err
	}
	return d, nil
}

func startBolt(t *testing.T, opts driver.Options) *driver.Driver {
	t.Helper()
	cmd := shell.Command(testenv.Python(t), "testdata/bolt.py")
	cmd.Env = map[string]string{"PYTHONPATH": testenv.ApacheAdapters(t)}
	d, err := start(t.Context(), cmd, opts)
	require.NoError(t, err)
	t.Cleanup(d.Close)
	return d
}

func send(d *driver.Driver, values string) string {
	return d.Tuple(driver.Source{}, multilang.Value(values))
}

func emitted(d *driver.Driver) (tuples []string) {
	for _, m := range driver.Messages(d.Take(), multilang.Emit) {
		tuples = append(tuples, string(m.Tuple))
	}
	return tuples
}

func TestTaskIDsFollowTheOutputs(t *testing.T) {
	d := startBolt(t, driver.Options{Outputs: map[string][]string{"default": {"value"}}})
	require.NoError(t, d.AwaitFinish(send(d, `["ids","default"]`), send(d, `["ids","unheard"]`)))
	require.Equal(t, []string{`["first"]`, `[[3]]`, `["first"]`, `[[]]`}, emitted(d))
	require.Equal(t, "sink", d.Context().Tasks[3])
}

func TestOnlyKnownFieldsAreAnnounced(t *testing.T) {
	d := startBolt(t, driver.Options{Inputs: []driver.Source{
		{Component: "a", Stream: "s", Fields: []string{"action"}}, {Component: "b"},
	}})
	require.NoError(t, d.AwaitFinish(send(d, `["context"]`)))
	require.Equal(t, []string{`[{"a": {"s": ["action"]}}, "a", "s"]`}, emitted(d))
}

func TestSettleSeesThroughASyncAfterAnError(t *testing.T) {
	d := startBolt(t, driver.Options{})
	held, failed, acked := send(d, `["hold"]`), send(d, `["raise"]`), send(d, `["ids","default"]`)
	require.NoError(t, d.Settle())
	require.Empty(t, d.Outcome(held))
	require.Equal(t, multilang.Fail, d.Outcome(failed))
	require.Equal(t, multilang.Ack, d.Outcome(acked))

	next := send(d, `["plain"]`)
	require.NoError(t, d.Settle())
	require.Equal(t, multilang.Ack, d.Outcome(next), "a surplus sync answered the heartbeat")
}

func TestStrayTextIsRecordedApart(t *testing.T) {
	d := startBolt(t, driver.Options{})
	d.Take()
	d.Drip = 50
	require.NoError(t, d.AwaitFinish(send(d, `["print"]`)))
	require.Equal(t, `> {"id":"1","comp":"source","stream":"default","task":3,"tuple":["print"]}
? debugging
< {"command": "ack", "id": "1"}`, driver.Format(d.Take()))
	require.NoError(t, d.Finish())
}

func TestAnExitBringsTheEvidence(t *testing.T) {
	d := startBolt(t, driver.Options{})
	err := d.AwaitFinish(send(d, `["exit"]`))
	require.ErrorIs(t, err, driver.ErrExited)
	require.ErrorContains(t, err, `waiting for an ack or fail of tuple "1": it ended with exit status 3`+"\n  error:    giving up")
	require.ErrorContains(t, err, "stderr:   last words")
}

func TestEveryWaitEnds(t *testing.T) {
	d := startBolt(t, driver.Options{})
	d.Timeout = 20 * time.Millisecond
	require.ErrorIs(t, d.AwaitFinish(send(d, `["hold"]`)), driver.ErrTimeout)

	_, err := start(t.Context(), shell.Command("yes", strings.Repeat("y", 8000)), driver.Options{Timeout: time.Minute})
	require.ErrorIs(t, err, driver.ErrFlood)

	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err = start(ctx, shell.Command("sleep", "600"), driver.Options{})
	require.ErrorIs(t, err, context.Canceled)
}

func TestGoComponentsRunInProcess(t *testing.T) {
	bolt, err := start(t.Context(), topology.Func(func(in topology.Tuple, out topology.Emitter) error {
		return out.Emit(in.Value(0), in.Value(0))
	}), driver.Options{Extension: true})
	require.NoError(t, err)
	defer bolt.Close()
	require.NoError(t, bolt.AwaitFinish(send(bolt, `[1.0]`)))
	require.Equal(t, []string{`[1.0,1.0]`}, emitted(bolt))
	require.NotNil(t, bolt.Extension())
	require.NoError(t, bolt.Cleanup())

	spout, err := start(t.Context(), topology.SpoutFunc(func(_ context.Context, out topology.Emitter) error {
		return out.Emit("a")
	}), driver.Options{Spout: true})
	require.NoError(t, err)
	defer spout.Close()
	var tuples []string
	for len(tuples) == 0 { // On a busy machine the emit can miss its command.
		require.NoError(t, spout.Command(multilang.Next, nil))
		tuples = emitted(spout)
	}
	require.Equal(t, `["a"]`, tuples[0])
	require.NoError(t, spout.Terminate())
}
