package builtin_test

import (
	"context"
	"log/slog"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/stormhost/stormhost/builtin"
	"github.com/stormhost/stormhost/internal/testenv"
	"github.com/stormhost/stormhost/runtime"
	"github.com/stormhost/stormhost/topology"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// A rig is a spout "in" that feeds a bolt "out".
type rig struct {
	*testing.T
	topology    *topology.Topology
	host        runtime.Host
	stdout, log testenv.Buffer
}

// newRig's spout has the given fields, or else "line".
func newRig(t *testing.T, spout, bolt topology.Component, fields ...string) *rig {
	if fields == nil {
		fields = []string{"line"}
	}
	r := &rig{T: t, topology: topology.New("test")}
	r.host.Stdout, r.host.Log = &r.stdout, slog.New(slog.NewTextHandler(&r.log, nil))
	r.topology.Spout("in", spout).Outputs(fields...)
	r.topology.Bolt("out", bolt).Shuffle("in")
	return r
}

func printText() topology.Component { return &builtin.Print{Format: "text"} }

func (r *rig) run() error { return r.host.Run(r.Context(), r.topology) }

// output runs the topology to its end, which must be a good one.
func (r *rig) output() string {
	r.Helper()
	require.NoError(r, r.run(), r.log.String())
	return r.stdout.String()
}

// start runs the topology until stop, which returns its error.
func (r *rig) start() (stop func() error) {
	ctx, cancel := context.WithCancel(r.Context())
	result := make(chan error, 1)
	go func() { result <- r.host.Run(ctx, r.topology) }()
	stop = sync.OnceValue(func() error {
		cancel()
		return <-result
	})
	r.Cleanup(func() { _ = stop() })
	return stop
}

func (r *rig) await(what string, done func() bool) {
	r.Helper()
	if !assert.Eventually(r, done, 30*time.Second, 2*time.Millisecond, what) {
		r.Fatalf("stdout:\n%s\nlog:\n%s", &r.stdout, &r.log)
	}
}

func (r *rig) awaitOutput(want string) {
	r.Helper()
	r.await("the output "+want, func() bool { return r.stdout.String() == want })
}

func (r *rig) spoutStats() (stats runtime.ComponentStats) {
	if components := r.host.Stats().Components; len(components) > 0 {
		return components[0]
	}
	return stats
}

// write makes a file that was last changed long ago, and returns its path.
func write(t *testing.T, dir, name, text string) string {
	t.Helper()
	path, past := filepath.Join(dir, name), time.Now().Add(-time.Hour)
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	require.NoError(t, os.Chtimes(path, past, past))
	return path
}

func add(t *testing.T, path, text string) {
	t.Helper()
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	require.NoError(t, err)
	_, err = file.WriteString(text)
	require.NoError(t, err)
	require.NoError(t, file.Close())
}
