package monitor

import (
	"time"

	"github.com/stormhost/stormhost/runtime"
)

// bottleneckLoad is the least load that makes a bolt the bottleneck. Below it
// the bolts keep up, and the spouts set the pace.
const bottleneckLoad = 0.7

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
		rates.Edges[i] = float64(edge.Tuples-At(before.Edges, i).Tuples) / seconds
	}
	highest := bottleneckLoad
	for i, c := range now.Components {
		old, r := At(before.Components, i), &rates.Components[i]
		r.In = float64(c.Received-old.Received) / seconds
		r.Out = float64(c.Emitted-old.Emitted) / seconds
		if samples := c.Samples - old.Samples; samples > 0 {
			r.Latency = (c.Latency - old.Latency) / time.Duration(samples)
		}
		if c.IsSpout {
			continue
		}
		for j, task := range c.Tasks {
			was := At(old.Tasks, j)
			working := (task.Busy - was.Busy) - (task.Blocked - was.Blocked)
			r.Load = max(r.Load, min(working.Seconds()/seconds, 1))
		}
		if r.Load >= highest {
			highest, rates.Bottleneck = r.Load, c.ID
		}
	}
	return rates
}

// At returns items[i], or zero for a snapshot from before the run, which has no items.
func At[T any](items []T, i int) (item T) {
	if i < len(items) {
		return items[i]
	}
	return item
}

// TasksUp counts the tasks of c that are ready for tuples.
func TasksUp(c runtime.ComponentStats) (up int) {
	for _, task := range c.Tasks {
		if task.Up {
			up++
		}
	}
	return up
}
