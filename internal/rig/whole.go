package rig

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"math"
	"strings"
	"sync"
	"time"

	"github.com/stormhost/stormhost/runtime"
	"github.com/stormhost/stormhost/topology"
)

// A Whole is the [Rig] of a topology, on the real runtime. Steps take the place of
// its spouts and of its tick timers, and a crash ends it.
type Whole struct {
	host    runtime.Host
	timeout time.Duration
	ctx     context.Context
	drain   context.CancelFunc
	done    chan struct{}
	err     error         // of the run, once done
	changed chan struct{} // has a value if what mu guards may have changed

	mu       sync.Mutex
	feeders  map[string]*feeder // by spout
	probes   map[int]*probe     // by task
	sent     int
	inFlight int // deliveries that no bolt has received yet
	outcome  Outcome
	emitted  int // bytes in its emits
	output   strings.Builder
	log      []string // its last lines
}

func newWhole(ctx context.Context, timeout time.Duration) *Whole {
	w := &Whole{
		timeout: timeout, ctx: ctx, done: make(chan struct{}), changed: make(chan struct{}, 1),
		feeders: map[string]*feeder{}, probes: map[int]*probe{},
	}
	w.host.Log, w.host.Stdout = slog.New(logKeeper{w}), outputKeeper{w}
	w.host.Restarts = runtime.Never
	return w
}

func (w *Whole) start(t *topology.Topology) {
	var ctx context.Context
	ctx, w.drain = context.WithCancel(w.ctx)
	go func() {
		defer close(w.done)
		w.err = w.host.Run(ctx, t)
	}()
}

// RunWhole runs t as it is, with its own spouts, until they end.
func RunWhole(ctx context.Context, t *topology.Topology, timeout time.Duration) (Outcome, error) {
	w := newWhole(ctx, timeout)
	w.start(t)
	defer w.Kill()
	return w.take(w.awaitEnd("its spouts to end"))
}

// StartWhole starts t, and returns when all of its bolts are ready.
func StartWhole(ctx context.Context, t *topology.Topology, timeout time.Duration) (*Whole, error) {
	w := newWhole(ctx, timeout)
	rigged := &topology.Topology{Name: t.Name, Config: t.Config}
	for _, n := range t.Nodes {
		rigged.Nodes = append(rigged.Nodes, w.rig(t, *n))
	}
	w.start(rigged)
	if _, err := w.take(w.await("its bolts to start", w.fed)); err != nil {
		w.Kill()
		return nil, err
	}
	return w, nil
}

// rig changes a copy of one of t's nodes.
func (w *Whole) rig(t *topology.Topology, n topology.Node) *topology.Node {
	if n.IsSpout {
		w.feeders[n.ID] = &feeder{w: w}
		n.Component, n.Streams = w.feeders[n.ID], maps.Collect(maps.All(n.Streams))
		n.Streams[markerStream] = nil
		return &n
	}
	n.Config = maps.Collect(maps.All(n.Config))
	period := TickPeriod(t, &n)
	if period > 0 {
		n.Config[topology.KeyTickPeriod] = math.MaxInt32 // That leaves only the drain's ticks.
	}
	n.Component = probed{n.Component, w, period}
	return &n
}

// TickPeriod returns a bolt's period in seconds, or 0 if it gets no ticks.
func TickPeriod(t *topology.Topology, bolt *topology.Node) int {
	if _, own := bolt.Config[topology.KeyTickPeriod]; own {
		return bolt.Config.Int(topology.KeyTickPeriod, 0)
	}
	return t.Config.Int(topology.KeyTickPeriod, 0)
}

// Kill implements [Rig].
func (w *Whole) Kill() {
	w.host.Kill()
	w.drain()
	<-w.done
}

// Do implements [Rig]. A Send needs its From, which is a spout.
func (w *Whole) Do(a Action) (Outcome, error) {
	var err error
	switch {
	case a.Close:
		w.drain()
		return w.take(w.awaitEnd("the topology to drain"))
	case a.Tick:
		w.tick(a.TickTo)
	default:
		err = w.feeders[a.From].send(a)
	}
	if err == nil {
		err = w.settle()
	}
	if err == nil && a.Enough != nil {
		if err = w.await("what the test expects", func() bool { return a.Enough(&w.outcome) }); err == nil {
			err = w.settle()
		} else if errors.Is(err, errTimeout) {
			err = nil
		}
	}
	return w.take(err)
}

// settle waits until no bolt has unread input, and the spouts have heard of every
// tree that has ended by then.
func (w *Whole) settle() error {
	if err := w.await("its bolts to finish their input", w.quiet); errors.Is(err, errTimeout) {
		return fmt.Errorf("%w; still busy: %q", err, w.busy())
	} else if err != nil {
		return err
	}
	for _, f := range w.feeders {
		if err := f.mark(); err != nil {
			return err
		}
	}
	return w.await("its acks", w.fed)
}

var errTimeout = errors.New("timed out")

// await calls done with mu held.
func (w *Whole) await(what string, done func() bool) error {
	deadline := time.NewTimer(w.timeout)
	defer deadline.Stop()
	for {
		w.mu.Lock()
		ok := done()
		w.mu.Unlock()
		if ok {
			return nil
		}
		select {
		case <-w.changed:
		case <-w.done:
			return cmp.Or(w.err, w.ctx.Err(), errors.New("the topology has ended"))
		case <-deadline.C:
			return fmt.Errorf("waiting for %s: %w after %s", what, errTimeout, w.timeout)
		}
	}
}

func (w *Whole) awaitEnd(what string) error {
	select {
	case <-w.done:
		return w.err
	case <-time.After(w.timeout):
		return fmt.Errorf("waiting for %s: %w after %s", what, errTimeout, w.timeout)
	}
}

// update changes what mu guards.
func (w *Whole) update(change func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	change()
	select {
	case w.changed <- struct{}{}:
	default:
	}
}
