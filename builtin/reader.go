package builtin

import (
	"context"
	"slices"
	"time"

	"github.com/stormhost/stormhost/multilang"
	"github.com/stormhost/stormhost/topology"
)

// A reader is what the spouts that read files have in common. They emit one
// tuple for each call of Next, which keeps to topology.max.spout.pending.
type reader struct {
	format *format
	task   topology.Task
	due    time.Time // of the next tuple, under a rate
}

// runReader runs a spout on the first task alone. Reading is never the slow
// step, and one reader can neither repeat a line nor mix their order.
func runReader[S topology.Spout](ctx context.Context, task topology.Task, options reading, spout func(reader) S) error {
	info := task.Info()
	if info.Index > 0 {
		return Values().Run(ctx, task)
	}
	format, err := options.compile()
	if err == nil {
		format.log = info.Log
		err = format.declare(info.OutputFields[topology.DefaultStream])
	}
	if err != nil {
		return &topology.Crash{Phase: topology.Starting, Cause: err.Error(), Err: err}
	}
	return topology.SpoutOf(func() S { return spout(reader{format: format, task: task}) }).Run(ctx, task)
}

func (r *reader) open(path string) (*feed, error) { return openFeed(path, r.format, r.task.Flush) }

// ready waits, though not for long, until the rate allows another tuple.
func (r *reader) ready(ctx context.Context) (bool, error) {
	if r.format.Rate == 0 {
		return true, nil
	}
	wait := time.Until(r.due)
	if wait <= 0 {
		return true, nil
	}
	return wait <= patience, r.rest(ctx, min(wait, patience))
}

func (r *reader) rest(ctx context.Context, d time.Duration) error {
	r.task.Flush()
	return sleep(ctx, d)
}

func (r *reader) emit(out topology.Emitter, tuple multilang.Value, id any) error {
	if rate := r.format.Rate; rate > 0 {
		// A timer's lateness is made up for, but not a pause in the input.
		if now := time.Now(); now.Sub(r.due) > patience {
			r.due = now
		}
		const longest = 1e18 // nanoseconds
		r.due = r.due.Add(time.Duration(min(float64(time.Second)/rate, longest)))
	}
	return out.Send(topology.Message{Raw: tuple, ID: id})
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(d):
		return nil
	}
}

// A scanClock spaces out looks at the file system, so that they take about a
// hundredth of the time however many files there are.
type scanClock struct{ next time.Time }

func (c *scanClock) run(scan func() error) error {
	start := time.Now()
	if start.Before(c.next) {
		return nil
	}
	err := scan()
	c.next = time.Now().Add(min(max(100*time.Since(start), 2*patience), 10*time.Second))
	return err
}

// A ring takes tuples from feeds that may each have none for now. It stays with
// one for as long as that has any, so that a file's lines keep together.
type ring[F interface {
	next() (multilang.Value, error)
}] struct {
	feeds   []F
	current int
}

// next returns a tuple and its feed, or an error and the feed that it has ended
// and removed from the ring, or neither if no feed has anything.
func (r *ring[F]) next() (from F, _ multilang.Value, _ error) {
	for range r.feeds {
		r.current %= len(r.feeds)
		f := r.feeds[r.current]
		tuple, err := f.next()
		if err != nil {
			r.feeds = slices.Delete(r.feeds, r.current, r.current+1)
		}
		if tuple != nil || err != nil {
			return f, tuple, err
		}
		r.current++
	}
	return from, nil, nil
}
