// Package monitor turns the counters of a run into what a person watches: rates,
// the bottleneck and progress. Its sub-packages show them on a terminal and on a
// web page.
//
// Everything here reads snapshots of counters that the host keeps anyway, so
// watching adds no work to a tuple's way.
package monitor

import (
	"time"

	"github.com/stormhost/stormhost/runtime"
)

// A Window keeps the snapshots of the last Span of a run, to give rates that do
// not jump with each batch. It belongs to one goroutine.
type Window struct {
	Span time.Duration
	kept []runtime.Stats
}

// Add takes the newest snapshot, and returns the one to compare it with: the
// last that is at least Span older, or else the run's empty start.
func (w *Window) Add(now runtime.Stats) (before runtime.Stats) {
	if w.kept == nil {
		w.kept = []runtime.Stats{{}}
	}
	for len(w.kept) > 1 && now.Elapsed-w.kept[1].Elapsed >= w.Span {
		w.kept = w.kept[1:]
	}
	w.kept = append(w.kept, now)
	return w.kept[0]
}
