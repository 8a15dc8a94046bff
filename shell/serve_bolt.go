package shell

import (
	"context"
	"io"
	"sync"

	"github.com/stormhost/stormhost/multilang"
	"github.com/stormhost/stormhost/topology"
)

// A guestBolt is the [topology.Task] of a served bolt.
type guestBolt struct {
	*guest
	inputs  []multilang.Input
	next    int // in inputs
	sources map[sourceKey]*topology.Source
	last    topology.TupleID

	mu  sync.Mutex
	ids map[topology.TupleID]multilang.Value // the host's own, for the unfinished tuples
}

type sourceKey struct {
	component, stream string
	task              int
}

func newGuestBolt(g *guest) *guestBolt {
	return &guestBolt{guest: g, sources: map[sourceKey]*topology.Source{}, ids: map[topology.TupleID]multilang.Value{}}
}

// Receive answers a heartbeat only once the tuples before it have been processed.
func (b *guestBolt) Receive(_ context.Context, buf []topology.Tuple) ([]topology.Tuple, error) {
	for start := len(buf); ; b.next++ {
		if len(buf) > start && (b.next == len(b.inputs) || b.inputs[b.next].Tuple == nil || b.inputs[b.next].IsHeartbeat()) {
			return buf, nil
		}
		if b.next == len(b.inputs) {
			b.out.flush()
			b.inputs, b.next = b.in.take(b.inputs), 0
		}
		if len(b.inputs) == 0 {
			return buf, io.EOF
		}
		switch in := &b.inputs[b.next]; {
		case in.Command == multilang.Cleanup:
			return buf, io.EOF
		case in.IsHeartbeat():
			b.out.put(&multilang.Message{Command: multilang.Sync})
		case in.Tuple != nil:
			buf = append(buf, b.enter(in))
		}
	}
}

func (b *guestBolt) enter(in *multilang.Input) topology.Tuple {
	key := sourceKey{in.Component, in.Stream, in.Task}
	source := b.sources[key]
	if source == nil {
		source = &topology.Source{Component: in.Component, Stream: in.Stream, Task: in.Task}
		if source.Fields = b.info.SourceFields[in.Component][in.Stream]; source.IsTick() {
			source = topology.TickSource()
		}
		b.sources[key] = source
	}
	b.last++
	b.mu.Lock()
	b.ids[b.last] = in.ID
	b.mu.Unlock()
	return topology.Tuple{Source: source, ID: b.last, Raw: in.Tuple}
}

// Emit leaves out anchors that are finished, which Storm would die of.
func (b *guestBolt) Emit(e *topology.Emission) error {
	m := multilang.Message{Anchors: make([]multilang.Value, 0, 4)}
	b.mu.Lock()
	for _, anchor := range e.Anchors {
		if id, open := b.ids[anchor]; open {
			m.Anchors = append(m.Anchors, id)
		}
	}
	return b.emit(e, &m, &b.mu)
}

func (b *guestBolt) Ack(id topology.TupleID) error {
	b.finish(multilang.Ack, id)
	return nil
}

func (b *guestBolt) Fail(id topology.TupleID, cause error) error {
	if cause != nil {
		b.Error(cause.Error())
	}
	b.finish(multilang.Fail, id)
	return nil
}

func (b *guestBolt) finish(command multilang.Command, id topology.TupleID) {
	b.mu.Lock()
	raw, open := b.ids[id]
	delete(b.ids, id)
	b.mu.Unlock()
	if open {
		b.out.put(&multilang.Message{Command: command, ID: raw})
	}
}
