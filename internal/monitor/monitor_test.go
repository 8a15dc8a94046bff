package monitor

import (
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/stormhost/stormhost/runtime"
	"github.com/stormhost/stormhost/topology"
)

func TestMeasureGivesTheRatesBetweenTwoSnapshots(t *testing.T) {
	snapshot := func(seconds, tuples int64, latency time.Duration) runtime.Stats {
		counts := runtime.Counts{Received: tuples, Emitted: 3 * tuples, Samples: tuples, Latency: latency}
		return runtime.Stats{
			Elapsed:    time.Duration(seconds) * time.Second,
			Components: []runtime.ComponentStats{{Counts: counts}},
			Edges:      []runtime.EdgeStats{{Tuples: tuples}},
		}
	}
	first, second := snapshot(1, 100, time.Second), snapshot(3, 500, 3*time.Second)

	assert.Equal(t, Rates{
		Components: []ComponentRates{{In: 200, Out: 600, Latency: 5 * time.Millisecond}}, Edges: []float64{200},
	}, Measure(first, second))
	assert.Equal(t, []float64{100}, Measure(runtime.Stats{}, first).Edges)
	assert.Equal(t, []float64{0}, Measure(first, first).Edges)
}

func TestBottleneck(t *testing.T) {
	task := func(busy, blocked time.Duration) runtime.TaskStats {
		return runtime.TaskStats{Busy: busy * time.Second, Blocked: blocked * time.Second}
	}
	bolt := func(id string, tasks ...runtime.TaskStats) runtime.ComponentStats {
		return runtime.ComponentStats{ID: id, Tasks: tasks}
	}
	of := func(components ...runtime.ComponentStats) string {
		return Measure(runtime.Stats{}, runtime.Stats{Elapsed: 10 * time.Second, Components: components}).Bottleneck
	}

	assert.Equal(t, "slow", of(bolt("held up", task(10, 8)), bolt("slow", task(9, 0)), bolt("fast", task(1, 0))))
	assert.Equal(t, "hot key", of(bolt("even", task(8, 0), task(8, 0)), bolt("hot key", task(10, 0), task(0, 0))))
	assert.Empty(t, of(bolt("keeps up", task(5, 0))))
}

func TestProgress(t *testing.T) {
	spout := func(done, total float64) runtime.ComponentStats {
		metrics := map[string]runtime.Metric{topology.MetricProgressDone: {Last: done}, topology.MetricProgressTotal: {Last: total}}
		return runtime.ComponentStats{IsSpout: true, Tasks: []runtime.TaskStats{{Metrics: metrics}, {}}}
	}
	endless := runtime.ComponentStats{IsSpout: true, Tasks: []runtime.TaskStats{{}}}
	for name, c := range map[string]struct {
		spouts []runtime.ComponentStats
		want   Progress
		finite bool
	}{
		"a quarter":      {[]runtime.ComponentStats{spout(25, 100), {ID: "bolt"}}, Progress{0.25, 30 * time.Second}, true},
		"unlike units":   {[]runtime.ComponentStats{spout(0, 1e9), spout(3, 3)}, Progress{0.5, 10 * time.Second}, true},
		"not begun":      {[]runtime.ComponentStats{spout(0, 100)}, Progress{}, true},
		"past its total": {[]runtime.ComponentStats{spout(200, 100)}, Progress{Share: 1}, true},
		"negative":       {[]runtime.ComponentStats{spout(-5, 100)}, Progress{}, true},
		"not a number":   {[]runtime.ComponentStats{spout(math.NaN(), math.Inf(1))}, Progress{}, true},
		"one is endless": {[]runtime.ComponentStats{spout(25, 100), endless}, Progress{}, false},
		"before the run": {},
	} {
		got, finite := MeasureProgress(runtime.Stats{}, runtime.Stats{Elapsed: 10 * time.Second, Components: c.spouts})
		assert.Equal(t, c.want, got, name)
		assert.Equal(t, c.finite, finite, name)
	}
}

func TestWindowKeepsOnlyItsSpan(t *testing.T) {
	w := Window{Span: 3 * time.Second}
	for second := 1; second < 100; second++ {
		before := w.Add(runtime.Stats{Elapsed: time.Duration(second) * time.Second})
		assert.Equal(t, time.Duration(max(second-3, 0))*time.Second, before.Elapsed)
	}
	assert.Len(t, w.kept, 4)
}
