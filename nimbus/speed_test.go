package nimbus_test

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/stormhost/stormhost/internal/testenv"
	"github.com/stormhost/stormhost/nimbus"
	"github.com/stormhost/stormhost/shell"
	"github.com/stormhost/stormhost/topology"
)

// BenchmarkAdaptersOnStorm runs one Python word count on a real cluster, with
// Apache's storm.py beside the scripts and then without, so that ours serves.
// It reports the words a second that the counter acks, after the JVM has warmed up.
func BenchmarkAdaptersOnStorm(b *testing.B) {
	const warmUp, measured = 15 * time.Second, 25 * time.Second
	testenv.StormJars(b)
	apache := testenv.ApacheAdapters(b)
	if !testenv.IsolatedBenchmark(b) {
		return
	}
	c := startCluster(b, `worker.childopts: "-Xmx1g"`) // with the optimizing compiler
	for _, adapter := range []string{"apache", "stormhost"} {
		b.Run(adapter, func(b *testing.B) {
			dir := b.TempDir()
			for _, script := range []string{"spout.py", "split.py", "count.py"} {
				copyInto(b, dir, "../bench/scripts/"+script)
			}
			copyInto(b, dir, "../examples/python/sentences.txt")
			if adapter == "apache" {
				copyInto(b, dir, filepath.Join(apache, "storm.py"))
			}
			c.submit(b, wordCount(adapter, dir), 1)

			before, start := c.countAfter(b, adapter, warmUp)
			after, end := c.countAfter(b, adapter, measured)
			require.Zero(b, c.await(b, adapter, "lines", acked(1)).Failed)
			b.ReportMetric(float64(after-before)/end.Sub(start).Seconds(), "words/s")
			b.ReportMetric(0, "ns/op")
		})
	}
}

func wordCount(name, dir string) *topology.Topology {
	python := func(args ...string) *shell.Cmd {
		return &shell.Cmd{Args: append([]string{"python3"}, args...), Dir: dir}
	}
	t := topology.New(name)
	t.Config[topology.KeyMaxSpoutPending] = 1000
	t.Spout("lines", python("spout.py", "sentences.txt")).Outputs("line")
	t.Bolt("split", python("split.py")).Outputs("word").Shuffle("lines")
	t.Bolt("count", python("count.py")).Outputs("word", "count").Fields("split", "word")
	return t
}

// countAfter leaves the topology alone for a while, and then returns the next
// count that its worker reports, and when that came.
func (c cluster) countAfter(b *testing.B, name string, d time.Duration) (int64, time.Time) {
	time.Sleep(d)
	stale := c.await(b, name, "count", acked(1)).Acked
	return c.await(b, name, "count", func(n nimbus.Component) bool { return n.Acked != stale }).Acked, time.Now()
}

func copyInto(b *testing.B, dir, file string) {
	data, err := os.ReadFile(file)
	require.NoError(b, err)
	require.NoError(b, os.WriteFile(filepath.Join(dir, filepath.Base(file)), data, 0o644))
}
