package nimbus_test

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stormhost/stormhost/internal/testenv"
	"github.com/stormhost/stormhost/nimbus"
	"github.com/stormhost/stormhost/shell"
	"github.com/stormhost/stormhost/topology"
)

// patience is the limit on any one wait, for a machine that is busy with other tests.
const patience = 3 * time.Minute

func TestOnARealCluster(t *testing.T) {
	testenv.Need(t, "node", "ruby")
	testenv.StormJars(t)
	testenv.KafkaJars(t)
	testenv.Virtualenv(t)
	testenv.Stormhost(t)
	if !testenv.Isolated(t) {
		return
	}
	c := startCluster(t)
	t.Run("random-sentences", func(t *testing.T) { c.testExample(t, "random-sentences", 3, "table") })
	t.Run("exclamation", func(t *testing.T) { c.testExample(t, "exclamation", 2, "print") })
	t.Run("values", c.testValuesCrossWorkers)
	t.Run("broken", c.testAChildThatCannotStart)
	t.Run("streamparse", c.testStreamparse)
	t.Run("kafka", c.testKafkaToKafka)
}

type cluster struct {
	*testenv.Cluster
	client *nimbus.Client
}

func startCluster(t testing.TB, settings ...string) cluster {
	c := testenv.StartCluster(t, settings...)
	return cluster{c, &nimbus.Client{Seeds: []string{c.Addr}, Timeout: patience}}
}

// stormhost runs the binary, and returns all that it printed and its exit status.
func (c cluster) stormhost(t *testing.T, args ...string) (string, int) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	cmd := exec.CommandContext(ctx, testenv.Stormhost(t), args...)
	cmd.Env = testenv.Environ("STORMHOST_NIMBUS=" + c.Addr)
	out, _ := cmd.CombinedOutput()
	t.Logf("$ stormhost %s\n%s", strings.Join(args, " "), out)
	return string(out), cmd.ProcessState.ExitCode()
}

func (c cluster) must(t *testing.T, args ...string) string {
	t.Helper()
	out, status := c.stormhost(t, args...)
	require.Zero(t, status)
	return out
}

// removeAtEnd frees a topology's slots for the next test.
func (c cluster) removeAtEnd(t testing.TB, name string) {
	t.Cleanup(func() {
		if log := c.WorkerLog(name); t.Failed() {
			t.Logf("the end of the workers' logs:\n%s", log[max(0, len(log)-8000):])
		}
		_ = c.client.Kill(context.Background(), name, 0) // the test may have
	})
}

func (c cluster) submit(t testing.TB, topo *topology.Topology, workers int) {
	t.Helper()
	bundle, err := nimbus.Pack(topo, nimbus.Options{Workers: workers})
	require.NoError(t, err)
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	require.NoError(t, c.client.Submit(ctx, bundle))
	c.removeAtEnd(t, topo.Name)
	require.NoError(t, c.client.Wait(ctx, topo.Name))
}

// await returns a component once it meets a condition.
func (c cluster) await(t testing.TB, name, id string, condition func(nimbus.Component) bool) nimbus.Component {
	t.Helper()
	var component nimbus.Component
	for poll, limit := time.Tick(200*time.Millisecond), time.Now().Add(patience); time.Now().Before(limit); <-poll {
		listed, err := c.client.List(t.Context(), name)
		require.NoError(t, err)
		for _, each := range listed.Topologies[0].Components {
			require.Nil(t, each.LastError)
			if each.ID == id {
				component = each
			}
		}
		if condition(component) {
			return component
		}
	}
	t.Fatalf("gave up waiting for %+v", component)
	return component
}

func acked(n int64) func(nimbus.Component) bool {
	return func(c nimbus.Component) bool { return c.Acked >= n }
}

func (c cluster) testExample(t *testing.T, name string, workers int, lastBolt string) {
	file := "../examples/python/" + name + ".yaml"
	c.removeAtEnd(t, name)
	assert.Contains(t, c.must(t, "submit", file, "--nimbus", c.Addr, "--workers", fmt.Sprint(workers), "--wait"), name+" is up")
	c.await(t, name, lastBolt, acked(10))

	listing := c.must(t, "list")
	assert.Contains(t, listing, fmt.Sprintf("%s  ACTIVE  %d workers", name, workers))
	assert.Regexp(t, lastBolt+` +bolt +1 +0 +[1-9]\d+ +0 +-\n`, listing)

	out, status := c.stormhost(t, "submit", file)
	assert.Equal(t, 1, status)
	assert.Contains(t, out, "the name is taken")
	out, _ = c.stormhost(t, "submit", file, "--name", "more", "--workers", fmt.Sprint(testenv.ClusterSlots))
	assert.Contains(t, out, "too few free slots")

	c.must(t, "deactivate", name)
	assert.Contains(t, c.must(t, "list"), name+"  INACTIVE")
	c.must(t, "activate", name)
	assert.Contains(t, c.must(t, "list"), name+"  ACTIVE")
	c.must(t, "kill", name, "-w", "0")
	assert.Contains(t, c.must(t, "list"), fmt.Sprintf("no topologies; %[1]d of %[1]d slots free", testenv.ClusterSlots))
}

// testValuesCrossWorkers also covers our three adapters and the rarer groupings.
func (c cluster) testValuesCrossWorkers(t *testing.T) {
	records := t.TempDir()
	command := func(args ...string) *shell.Cmd {
		return &shell.Cmd{Args: args, Dir: "testdata/values", Env: map[string]string{"RECORDS": records}}
	}
	by := func(kind topology.GroupingType) topology.Grouping { return topology.Grouping{Type: kind} }
	topo := topology.New("values")
	topo.Spout("spout", command("python3", "spout.py")).Outputs("list", "map", "float", "big")
	topo.Bolt("js", command("node", "relay.js")).Outputs("list", "map", "float").Subscribe("spout", "default", by(topology.PartialKey))
	topo.Bolt("rb", command("ruby", "relay.rb")).Outputs("list", "map", "float").Subscribe("spout", "default", by(topology.None))
	topo.Bolt("near", command("ruby", "relay.rb")).Outputs("list", "map", "float").Subscribe("spout", "default", by(topology.LocalOrShuffle))
	topo.Bolt("record", command("python3", "record.py")).Parallelism(2).All("spout").All("js").All("rb")
	c.submit(t, topo, 2)
	assert.Zero(t, c.await(t, "values", "spout", acked(10)).Failed)

	// Each sender is in one worker, so its tuples have crossed to reach the other.
	files, _ := filepath.Glob(records + "/*")
	require.Len(t, files, 2, "one for each worker")
	const sent = `[[1, "\u00e9", [null]], {"key": {"inner": true}}, 0.12345678901234568`
	for _, file := range files {
		data, err := os.ReadFile(file)
		require.NoError(t, err)
		lines := strings.Split(string(data[:bytes.LastIndexByte(data, '\n')]), "\n")
		slices.Sort(lines)
		assert.Equal(t, []string{`["js", ` + sent + `]]`, `["rb", ` + sent + `]]`, `["spout", ` + sent + `, 1180591620717411303424]]`}, slices.Compact(lines))
	}
}

func (c cluster) testAChildThatCannotStart(t *testing.T) {
	c.removeAtEnd(t, "broken")
	out, status := c.stormhost(t, "submit", "testdata/broken", "--wait")
	assert.Equal(t, 1, status)
	assert.Regexp(t, `"fragile" died on localhost:\d+: KeyError: 'no.such.key'\n  Traceback`, out)
	assert.NotContains(t, out, "org.apache")
	assert.Regexp(t, `(?s)broken  ACTIVE.*fragile[^\n]* ago: KeyError: 'no.such.key'`, c.must(t, "list"))
}

func (c cluster) testStreamparse(t *testing.T) {
	project, virtualenv, logs := t.TempDir(), testenv.Virtualenv(t), filepath.Join(t.TempDir(), "new")
	require.NoError(t, os.CopyFS(project, os.DirFS("testdata/streamparse")))
	config, err := json.Marshal(map[string]any{"topology_specs": "topologies/", "envs": map[string]any{"prod": map[string]any{
		"nimbus": "localhost", "workers": []string{"localhost"}, "log": map[string]any{"path": logs},
		"virtualenv_root": filepath.Dir(virtualenv), "options": map[string]any{"virtualenv_name": filepath.Base(virtualenv)},
	}}})
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(filepath.Join(project, "config.json"), config, 0o644))

	c.removeAtEnd(t, "parrot")
	c.must(t, "submit", project, "--python", virtualenv)
	c.await(t, "parrot", "words", acked(1))
	files, _ := filepath.Glob(logs + "/*repeat*")
	require.Len(t, files, 1)
	log, err := os.ReadFile(files[0])
	require.NoError(t, err)
	assert.Contains(t, string(log), "heard hello")
}
