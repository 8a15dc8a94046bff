package rig

import (
	"context"
	"errors"
	"io"

	"github.com/stormhost/stormhost/multilang"
	"github.com/stormhost/stormhost/topology"
)

// markerStream has no subscribers, so its tuples are acked at once: behind every
// result that was already due.
const markerStream = "stormhost-marker"

// marker is the id of such a tuple.
type marker struct{}

// A feeder stands in for a spout. Its first task emits what the steps send.
type feeder struct {
	w *Whole

	task   topology.Task // set at its first turn; guarded by w.mu, as marked is
	marked bool          // a marker is on its way
}

// fed reports whether every feeder runs, and has heard all that it is going to.
func (w *Whole) fed() bool {
	for _, f := range w.feeders {
		if f.task == nil || f.marked {
			return false
		}
	}
	return true
}

func (f *feeder) Run(ctx context.Context, task topology.Task) error {
	task.Alive()
	task.Ready(topology.Traits{})
	for finished := false; ; {
		turn, err := task.Turn(ctx)
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		f.w.update(func() { f.hear(task, turn.Results) })
		if !finished && task.Info().Stopping.Err() != nil {
			finished = true
			task.Finish(nil)
		}
	}
}

func (f *feeder) hear(task topology.Task, results []topology.Result) {
	if f.task == nil && task.Info().Index == 0 {
		f.task = task
	}
	o := &f.w.outcome
	for _, result := range results {
		switch number, isTuple := result.ID.(int); {
		case !isTuple:
			f.marked = false
		case result.Err == nil:
			o.Acks = append(o.Acks, number)
		default:
			o.Fails = append(o.Fails, number)
		}
	}
}

func (f *feeder) send(a Action) error {
	f.w.update(func() {
		f.w.sent++
		f.w.outcome.Sent = f.w.sent
	})
	return f.w.emit(f.task, &topology.Emission{Stream: a.Stream, Values: a.Send, Len: a.Send.Len(), ID: f.w.sent})
}

func (f *feeder) mark() error {
	f.w.update(func() { f.marked = true })
	return f.w.emit(f.task, &topology.Emission{Stream: markerStream, Values: multilang.Value("[]"), ID: marker{}})
}

// emit emits through the runtime, and counts the deliveries.
func (w *Whole) emit(task topology.Task, e *topology.Emission) error {
	e.WantReceivers, e.Receivers = true, e.Receivers[:0]
	if err := task.Emit(e); err != nil {
		return err
	}
	w.update(func() { w.inFlight += len(e.Receivers) })
	task.Flush()
	return nil
}
