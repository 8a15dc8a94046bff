package shell_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"log/slog"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stormhost/stormhost/builtin"
	"github.com/stormhost/stormhost/runtime"
	"github.com/stormhost/stormhost/shell"
	"github.com/stormhost/stormhost/topology"
)

// served are the components that the test binary runs when it is a child.
var served = map[string]topology.Component{
	"words": builtin.Values("a", "flaky", "b"),
	"upper": topology.Func(func(in topology.Tuple, out topology.Emitter) error {
		return out.Emit(strings.ToUpper(in.Text(0)))
	}),
	"total":  topology.BoltOf(func() *total { return new(total) }),
	"waiter": topology.SpoutFunc(func(ctx context.Context, _ topology.Emitter) error { <-ctx.Done(); return io.EOF }),
	"panic":  topology.Func(func(topology.Tuple, topology.Emitter) error { panic("no such word") }),
	"noisy":  topology.BoltOf(func() noisy { return noisy{} }),
}

func TestMain(m *testing.M) {
	if name, ok := strings.CutPrefix(os.Args[len(os.Args)-1], "serve="); ok {
		if err := shell.Serve(served[name]); err != nil {
			log.Fatal(err)
		}
		return
	}
	os.Exit(m.Run())
}

func child(name string) *shell.Cmd {
	cmd := shell.Command(os.Args[0], "serve="+name)
	cmd.Env = map[string]string{"GORACE": "atexit_sleep_ms=0"}
	return cmd
}

func Example() {
	// The child's main calls shell.Serve with a bolt that makes words upper case.
	t := topology.New("shout")
	t.Spout("words", builtin.Values("hello")).Outputs("word")
	t.Bolt("upper", child("upper")).Outputs("word").Shuffle("words")
	t.Bolt("print", &builtin.Print{}).Shuffle("upper")
	if err := runtime.Run(context.Background(), t); err != nil {
		log.Fatal(err)
	}
	// Output: ["HELLO"]
}

// total fails "FLAKY" once, and at the end reports what it has seen.
type total struct {
	info   *topology.Info
	seen   []string
	failed bool
}

func (b *total) Open(_ context.Context, info *topology.Info, _ topology.Emitter) error {
	b.info = info
	return nil
}

func (b *total) Process(in topology.Tuple, out topology.Emitter) error {
	if in.Field("word") == "FLAKY" && !b.failed {
		b.failed = true
		return errors.New("not now")
	}
	var receivers []int
	err := out.Send(topology.Message{Raw: in.Raw, Receivers: &receivers})
	b.seen = append(b.seen, fmt.Sprint(in.Text(0), receivers))
	b.info.Log.Warn("saw", "word", in.Text(0))
	out.Metric("seen", 1)
	return err
}

func (b *total) Close() error {
	_, err := fmt.Fprintln(b.info.Stdout, b.seen)
	return err
}

func TestAComponentRunsTheSameInProcessAndAsAChild(t *testing.T) {
	for where, component := range map[string]func(string) topology.Component{
		"in-process": func(name string) topology.Component { return served[name] },
		"child":      func(name string) topology.Component { return child(name) },
	} {
		t.Run(where, func(t *testing.T) {
			var stdout, logged bytes.Buffer
			topo := topology.New("test")
			topo.Spout("words", component("words")).Outputs("word")
			topo.Bolt("upper", component("upper")).Outputs("word").Shuffle("words")
			topo.Bolt("total", component("total")).Outputs("word").Global("upper")
			topo.Bolt("end", topology.Func(func(topology.Tuple, topology.Emitter) error { return nil })).Shuffle("total")
			host := runtime.Host{Strict: true, Stdout: &stdout, Log: slog.New(slog.NewTextHandler(&logged, nil))}
			require.NoError(t, host.Run(t.Context(), topo), logged.String())

			assert.Equal(t, "[A[2] B[2] FLAKY[2]]\n", stdout.String())
			assert.Regexp(t, `WARN msg="?saw.* word=B`, logged.String())
			stats := host.Stats().Components
			assert.Equal(t, []int64{3, 1}, []int64{stats[0].Acked, stats[0].Failed})
			assert.Equal(t, 3.0, stats[2].Tasks[0].Metrics["seen"].Sum)
			assert.Equal(t, "not now", stats[2].Errors[0].Text)
		})
	}
}

func TestAServedSpoutThatWaitsStillStops(t *testing.T) {
	topo := topology.New("test")
	topo.Spout("waiter", child("waiter"))
	var logged bytes.Buffer
	host := runtime.Host{UntilIdle: 1, Log: slog.New(slog.NewTextHandler(&logged, nil))}
	require.NoError(t, host.Run(t.Context(), topo))
	assert.Empty(t, logged.String())
}

func TestAServedSpoutLosesNoTupleInSilence(t *testing.T) {
	topo := topology.New("test")
	topo.Spout("words", child("words")).Outputs("word")
	topo.Bolt("picky", topology.Func(func(in topology.Tuple, _ topology.Emitter) error {
		return map[string]error{"flaky": errors.New("never")}[in.Text(0)]
	})).Shuffle("words")
	host := runtime.Host{Log: slog.New(slog.DiscardHandler)}
	require.ErrorContains(t, host.Run(t.Context(), topo), `gave up on the tuple ["flaky"] after 4 tries`)
}

func TestAServedBoltsPanicIsACrashWithItsStack(t *testing.T) {
	topo := topology.New("test")
	topo.Spout("words", served["words"]).Outputs("word")
	topo.Bolt("panic", child("panic")).Shuffle("words")
	host := runtime.Host{Restarts: runtime.Never, Log: slog.New(slog.DiscardHandler)}
	var crash *topology.Crash
	require.ErrorAs(t, host.Run(t.Context(), topo), &crash)
	assert.Equal(t, "panic: no such word", crash.Cause)
	assert.Contains(t, crash.Trace, "serve_test.go")
	assert.Equal(t, `["a"] from "words", stream "default"`, crash.LastSent)
}
