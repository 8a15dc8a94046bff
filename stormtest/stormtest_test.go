package stormtest_test

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stormhost/stormhost/internal/testenv"
	"github.com/stormhost/stormhost/shell"
	"github.com/stormhost/stormhost/stormtest"
	"github.com/stormhost/stormhost/topology"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func python(t *testing.T, class string) *shell.Cmd {
	return shell.Command(testenv.Python(t), "testdata/bolts.py", class)
}

func split(in topology.Tuple, out topology.Emitter) error {
	line, ok := in.Values()[0].(string)
	if !ok {
		return errors.New("not text")
	}
	for word := range strings.FieldsSeq(line) {
		if err := out.Emit(word); err != nil {
			return err
		}
	}
	return nil
}

func TestSend(t *testing.T) {
	for name, component := range map[string]topology.Component{"child": python(t, "Split"), "in-process": topology.Func(split)} {
		t.Run(name, func(t *testing.T) {
			bolt := stormtest.StartBolt(t, component)

			res := bolt.Send("to be")
			require.Equal(t, [][]any{{"to"}, {"be"}}, res.Values())
			assert.True(t, res.Acked)
			assert.Equal(t, []string{res.ID}, res.Emits[0].Anchors)

			res = bolt.Send(7)
			assert.True(t, res.Failed)
			assert.False(t, res.Acked)
			assert.Empty(t, res.Emits)
		})
	}
}

func TestApachesAdapter(t *testing.T) {
	cmd := python(t, "Split")
	cmd.Env = map[string]string{"PYTHONPATH": testenv.ApacheAdapters(t)}
	bolt := stormtest.StartBolt(t, cmd)
	assert.Equal(t, [][]any{{"to"}, {"be"}}, bolt.Send("to be").Values())
	assert.Equal(t, [][]any{{"or"}, {"not"}}, bolt.Offer("or not").Values())
	assert.True(t, bolt.Send(7).Failed)
	assert.Empty(t, bolt.Close().Emits)
}

func TestBatchingBolt(t *testing.T) {
	bolt := stormtest.StartBolt(t, python(t, "Batch"), stormtest.Config("label", 1.5),
		stormtest.Input("left", "default", "n"), stormtest.Input("right", "side", "n"))

	first, second := bolt.Offer(1), bolt.From("right", "side").Offer(2)
	assert.False(t, first.Acked || second.Acked)

	res, both := bolt.Tick(), []string{first.ID, second.ID}
	sources := []any{[]any{"left", "default"}, []any{"right", "side"}}
	assert.Equal(t, []stormtest.Emit{{Stream: "batches", Values: []any{1.5, sources}, Anchors: both}}, res.Emits)
	assert.Equal(t, both, res.Acks)

	bolt.Offer(3)
	assert.Equal(t, "1 left\n", bolt.Close().Output)
}

func TestSendWaitsForAThread(t *testing.T) {
	res := stormtest.StartBolt(t, python(t, "Threaded")).Send("late")
	assert.Equal(t, [][]any{{"late"}}, res.Values())
	assert.True(t, res.Acked)
}

func TestAwait(t *testing.T) {
	release := make(chan struct{})
	bolt := stormtest.StartBolt(t, topology.Func(func(in topology.Tuple, out topology.Emitter) error {
		go func() {
			<-release
			out.Ack(in)
		}()
		return topology.ErrHold
	}))
	id := bolt.Offer("held").ID
	close(release)
	assert.Equal(t, []string{id}, bolt.Await(id).Acks)
}

func TestSpout(t *testing.T) {
	spout := stormtest.StartSpout(t, python(t, "Once"))

	res := spout.Next()
	require.Equal(t, []stormtest.Emit{{Stream: "default", Values: []any{"first"}, ID: int64(7)}}, res.Emits)
	assert.True(t, res.Finished)
	assert.Equal(t, [][]any{{"again"}}, spout.Fail(res.Emits[0].ID).Values())
	assert.Equal(t, []string{"acked 7"}, spout.Ack(7).Logs)
	assert.Empty(t, spout.Close().Output)
}

func TestGoSpout(t *testing.T) {
	n := 0
	spout := stormtest.StartSpout(t, topology.SpoutFunc(func(_ context.Context, out topology.Emitter) error {
		n++
		return out.Send(topology.Message{Values: []any{n}, ID: n})
	}))
	for want := range int64(20) {
		require.Equal(t, [][]any{{want + 1}}, spout.Next().Values())
	}
}

// fatal records why a test would have ended.
type fatal struct {
	testing.TB
	message string
}

func (f *fatal) Fatalf(format string, args ...any) {
	f.message = fmt.Sprintf(format, args...)
	runtime.Goexit()
}

func TestFailuresEndTheTestWithEvidence(t *testing.T) {
	for _, c := range []struct {
		class, send string
		option      stormtest.Option
		want        []string
	}{
		{class: "Faulty", send: "crash", want: []string{"KeyError: 'the key'", `"tuple":["crash"]`}},
		{class: "Faulty", send: "hang", option: stormtest.Timeout(time.Second), want: []string{"timed out after 1s"}},
		{class: "Faulty", send: "twice", want: []string{"it acked tuple 1, which it had already acked or failed"}},
		{class: "Batch", send: "held", want: []string{"use Offer", `"tuple":["held"]`}},
		{class: "Split", send: "word", option: stormtest.Output("default", "a", "b"), want: []string{"emitted 1 value", "2 fields"}},
		{class: "Split", send: "word", option: stormtest.Output("other", "a"), want: []string{"not among its outputs"}},
		{class: "Missing", send: "start", want: []string{"KeyError: 'Missing'"}},
	} {
		t.Run(c.class+"/"+c.send, func(t *testing.T) {
			cmd := python(t, c.class)
			var options []stormtest.Option
			if c.option != nil {
				options = append(options, c.option)
			}
			message := ending(t, func(t testing.TB) { stormtest.StartBolt(t, cmd, options...).Send(c.send) })
			for _, want := range c.want {
				assert.Contains(t, message, want)
			}
		})
	}
}

// ending returns why a test ends, or "" if it does not.
func ending(t *testing.T, test func(testing.TB)) string {
	f := &fatal{TB: t}
	var running sync.WaitGroup
	running.Go(func() { test(f) })
	running.Wait()
	return f.message
}

// scripted returns a child that writes its pid and then the frames, whatever it is sent.
func scripted(then string, frames ...string) *shell.Cmd {
	return shell.Command("sh", append([]string{"-c", `printf '%s\nend\n' "$@"; ` + then, "sh", `{"pid":1}`}, frames...)...)
}

func TestASpoutThatSyncsAsItCrashesEndsTheTest(t *testing.T) {
	cmd := scripted("exit 1", `{"command":"sync"}`, `{"command":"error","msg":"no such id"}`, `{"command":"sync"}`)
	message := ending(t, func(t testing.TB) { stormtest.StartSpout(t, cmd).Ack(1) })
	assert.Contains(t, message, "it crashed")
	assert.Contains(t, message, "no such id")
}

func TestAChildsTextStaysText(t *testing.T) {
	cmd := scripted("exec cat >/dev/null", "{\"command\":\"ack\",\"id\":\"\u009b2J\"}", `{"command":"sync"}`)
	message := ending(t, func(t testing.TB) { stormtest.StartBolt(t, cmd).Offer("a") })
	assert.Contains(t, message, `it acked the id "\u009b2J"`)
	assert.NotContains(t, message, "\u009b")
}
