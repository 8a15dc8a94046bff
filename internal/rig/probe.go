package rig

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/stormhost/stormhost/internal/driver"
	"github.com/stormhost/stormhost/topology"
)

// probed is a bolt whose every task runs behind a [probe].
type probed struct {
	topology.Component
	w      *Whole
	period int
}

func (b probed) Run(ctx context.Context, task topology.Task) error {
	p := &probe{Task: task, w: b.w, info: *task.Info(), period: b.period, unread: map[topology.TupleID]bool{}}
	if b.period > 0 {
		p.info.Conf = maps.Clone(p.info.Conf)
		p.info.Conf[topology.KeyTickPeriod] = b.period
	}
	b.w.update(func() { b.w.probes[p.info.TaskID] = p })
	return b.Component.Run(ctx, p)
}

// idGap multiplies the runtime's ids, which leaves room between them for those
// of the ticks that a probe adds.
const idGap = 1_000_000

// A probe stands between a bolt and the runtime. It records the bolt's emits,
// gives it ticks, and knows when it is through with its input.
type probe struct {
	topology.Task
	w      *Whole
	info   topology.Info
	period int

	// These are guarded by w.mu.
	last      topology.TupleID
	unread    map[topology.TupleID]bool // neither finished nor passed
	tickDue   bool
	interrupt context.CancelFunc // ends a waiting Receive
}

func (w *Whole) tick(bolt string) {
	w.update(func() {
		for _, p := range w.probes {
			if p.tickDue = p.info.ComponentID == bolt || (bolt == "" && p.period > 0); p.tickDue && p.interrupt != nil {
				p.interrupt()
			}
		}
	})
}

func (w *Whole) quiet() bool {
	for _, p := range w.probes {
		if p.tickDue || len(p.unread) > 0 {
			return false
		}
	}
	return w.inFlight == 0
}

// busy returns the ids of the bolts that are not through with their input.
func (w *Whole) busy() []string {
	w.mu.Lock()
	defer w.mu.Unlock()
	bolts := map[string]bool{}
	for _, p := range w.probes {
		if len(p.unread) > 0 {
			bolts[p.info.ComponentID] = true
		}
	}
	return slices.Sorted(maps.Keys(bolts))
}

func (p *probe) Info() *topology.Info { return &p.info }

func (p *probe) Receive(ctx context.Context, buf []topology.Tuple) ([]topology.Tuple, error) {
	waiting, interrupt := context.WithCancel(ctx)
	defer interrupt()
	var tick topology.Tuple
	p.w.update(func() {
		if p.interrupt = interrupt; p.tickDue {
			p.tickDue, tick = false, topology.Tuple{Source: topology.TickSource()}
			p.deliver(&tick, p.last+1)
		}
	})
	if tick.ID != 0 {
		return append(buf, tick), nil
	}
	batch, err := p.Task.Receive(waiting, buf)
	if err != nil && waiting.Err() != nil && ctx.Err() == nil {
		return p.Receive(ctx, buf)
	}
	p.w.update(func() {
		for i := len(buf); i < len(batch); i++ {
			p.deliver(&batch[i], batch[i].ID*idGap)
		}
	})
	return batch, err
}

func (p *probe) deliver(t *topology.Tuple, id topology.TupleID) {
	t.ID, p.last, p.unread[id] = id, id, true
	if t.IsTick() {
		t.Raw = fmt.Appendf(nil, "[%d]", max(p.period, 1))
	} else {
		p.w.inFlight--
	}
}

func isAddedTick(id topology.TupleID) bool { return id%idGap != 0 }

func (p *probe) Emit(e *topology.Emission) error {
	var floods bool
	p.w.update(func() {
		p.w.emitted += len(e.Values)
		floods = driver.Floods(len(p.w.outcome.Emits), p.w.emitted)
		p.w.outcome.Emits = append(p.w.outcome.Emits, Emit{
			Component: p.info.ComponentID, Stream: cmp.Or(e.Stream, topology.DefaultStream), Values: bytes.Clone(e.Values), Task: e.Task,
		})
	})
	if floods {
		return topology.Fatal(driver.ErrFlood)
	}
	inner := *e
	inner.Anchors = nil
	for _, id := range e.Anchors {
		if !isAddedTick(id) {
			inner.Anchors = append(inner.Anchors, id/idGap)
		}
	}
	err := p.w.emit(p.Task, &inner)
	e.Receivers = inner.Receivers
	return err
}

func (p *probe) Ack(id topology.TupleID) error { return p.finish(id, p.Task.Ack) }

func (p *probe) Fail(id topology.TupleID, cause error) error {
	return p.finish(id, func(id topology.TupleID) error { return p.Task.Fail(id, cause) })
}

func (p *probe) finish(id topology.TupleID, finish func(topology.TupleID) error) (err error) {
	if !isAddedTick(id) {
		err = finish(id / idGap)
	}
	p.Flush()
	p.w.update(func() { delete(p.unread, id) })
	return err
}

func (p *probe) Passed(id topology.TupleID, idle bool) {
	p.Task.Passed(id/idGap, idle)
	p.Flush()
	p.w.update(func() {
		maps.DeleteFunc(p.unread, func(unread topology.TupleID, _ bool) bool { return unread <= id })
	})
}

// Backlog counts as unread whatever the bolt is not yet through with, which makes
// a shell bolt send the heartbeat that proves it.
func (p *probe) Backlog() (unread, held int) {
	unread, held = p.Task.Backlog()
	p.w.mu.Lock()
	defer p.w.mu.Unlock()
	return max(unread, len(p.unread)), held
}

func (p *probe) Fault(_, message string) error {
	p.w.update(func() {
		p.w.outcome.Faults = append(p.w.outcome.Faults, fmt.Sprintf("bolt %q: %s", p.info.ComponentID, message))
	})
	return nil
}
