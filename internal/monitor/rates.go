package monitor

import (
	"time"

	"github.com/stormhost/stormhost/runtime"
)

const (
	// bottleneckLoad is the least load that makes a bolt the bottleneck. Below it
	// the bolts keep up, and the spouts set the pace.
	bottleneckLoad = 0.7
	// bottleneckSeconds is the least time to judge by, since the host only samples load.
	bottleneckSeconds = 1
)

// Recent is the span over which present rates are measured.
const Recent = 3 * time.Second

// Rates say what happened between two snapshots. The slices follow the later one's.
type Rates struct {
	Components []ComponentRates
	Edges      []float64 // tuples a second
	Bottleneck string    // the id of the bolt that holds the run back, if one does
}

// ComponentRates are the rates of one spout or bolt.
type ComponentRates struct {
	In, Out float64       // tuples a second
	Latency time.Duration // the mean; 0 if no tuple was finished
	// Load is the share of the time that a bolt's busiest task had input and was
	// not waiting for its receivers. A mean would hide one hot key.
	Load float64
}

// Measure compares two snapshots of one run. The zero Stats stands for its start.
func Measure(before, now runtime.Stats) Rates {
	seconds := (now.Elapsed - before.Elapsed).Seconds()
	rates := Rates{Components: make([]ComponentRates, len(now.Components)), Edges: make([]float64, len(now.Edges))}
	if seconds <= 0 {
		return rates
	}
	for i, edge := range now.Edges {
		rates.Edges[i] = float64(edge.Tuples-at(before.Edges, i).Tuples) / seconds
	}
	highest := bottleneckLoad
	for i, c := range now.Components {
		old, r := at(before.Components, i), &rates.Components[i]
		r.In = float64(c.Received-old.Received) / seconds
		r.Out = float64(c.Emitted-old.Emitted) / seconds
		if samples := c.Samples - old.Samples; samples > 0 {
			r.Latency = (c.Latency - old.Latency) / time.Duration(samples)
		}
		if c.IsSpout {
			continue
		}
		for j, task := range c.Tasks {
			was := at(old.Tasks, j)
			working := (task.Busy - was.Busy) - (task.Blocked - was.Blocked)
			r.Load = max(r.Load, min(working.Seconds()/seconds, 1))
		}
		if r.Load >= highest && seconds >= bottleneckSeconds {
			highest, rates.Bottleneck = r.Load, c.ID
		}
	}
	return rates
}

// at returns items[i], or zero for a snapshot from before the run, which has no items.
func at[T any](items []T, i int) (item T) {
	if i < len(items) {
		return items[i]
	}
	return item
}

// Restarting counts the tasks of c that are down while the run needs them. It
// passes over a spout, which may just have ended while the others go on.
func Restarting(c runtime.ComponentStats, state runtime.State) (tasks int) {
	for _, task := range c.Tasks {
		if !task.Up && !c.IsSpout && state == runtime.Running {
			tasks++
		}
	}
	return tasks
}
