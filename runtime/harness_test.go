package runtime_test

import (
	"bytes"
	"context"
	"io"
	"log/slog"
	"slices"
	"sync"
	"testing"
	"testing/synctest"

	"github.com/stormhost/stormhost/runtime"
	"github.com/stormhost/stormhost/topology"
)

// A rig is a topology and its host, on a fake clock.
type rig struct {
	*topology.Topology
	t                *testing.T
	host             runtime.Host
	log, deadLetters bytes.Buffer
}

func onFakeClock(t *testing.T, test func(*testing.T, *rig)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		r := &rig{Topology: topology.New("test"), t: t}
		r.host.Log, r.host.DeadLetters = slog.New(slog.NewTextHandler(&r.log, nil)), &r.deadLetters
		defer func() {
			if t.Failed() {
				t.Log(r.log.String())
			}
		}()
		test(t, r)
	})
}

func (r *rig) run() error { return r.host.Run(r.t.Context(), r.Topology) }

func (r *rig) counts(id string) runtime.Counts {
	components := r.host.Stats().Components
	return components[slices.IndexFunc(components, func(c runtime.ComponentStats) bool { return c.ID == id })].Counts
}

// A record gathers values from any goroutine.
type record[T any] struct {
	mu     sync.Mutex
	values []T
}

func (r *record[T]) add(value T) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.values = append(r.values, value)
}

func (r *record[T]) all() []T {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.values)
}

func number(in topology.Tuple) int {
	n, _ := in.Value(0).Int()
	return int(n)
}

func upTo(n int) (numbers []int) {
	for i := range n {
		numbers = append(numbers, i)
	}
	return numbers
}

// sink returns a bolt that records the numbers that it gets.
func sink(got *record[int]) topology.Func {
	return func(in topology.Tuple, _ topology.Emitter) error {
		got.add(number(in))
		return nil
	}
}

func relay(in topology.Tuple, out topology.Emitter) error { return out.Emit(number(in)) }

// numbers is a spout of 0 to limit-1, each its own id. The host replays for it.
type numbers struct {
	limit, next int // a negative limit is none
	untracked   bool
	acked       record[int]
}

func (s *numbers) Run(ctx context.Context, task topology.Task) error {
	return topology.SpoutOf(func() *numbers { return s }).Run(ctx, task)
}

func (s *numbers) Next(_ context.Context, out topology.Emitter) error {
	if s.next == s.limit {
		return io.EOF
	}
	m := topology.Message{Values: []any{s.next}, ID: s.next}
	if s.next++; s.untracked {
		m.ID = nil
	}
	return out.Send(m)
}

func (s *numbers) Ack(id any) error {
	s.acked.add(id.(int))
	return nil
}

// listener is numbers that hears its own fails, and lets them go.
type listener struct {
	numbers
	failed record[int]
}

func (s *listener) Run(ctx context.Context, task topology.Task) error {
	return topology.SpoutOf(func() *listener { return s }).Run(ctx, task)
}

func (s *listener) Fail(id any, _ topology.Emitter) error {
	s.failed.add(id.(int))
	return nil
}

// batcher holds its input, and at a tick or at size tuples emits it again, anchored to all of it.
type batcher struct {
	size    int
	inspect func(topology.Tuple) // may panic
	held    []topology.Tuple
}

func (b *batcher) Process(in topology.Tuple, out topology.Emitter) error {
	if !in.IsTick() {
		if b.held = append(b.held, in); len(b.held) != b.size {
			return topology.ErrHold
		}
	}
	for _, t := range b.held {
		if b.inspect != nil {
			b.inspect(t)
		}
	}
	for _, t := range b.held {
		if err := out.Send(topology.Message{Raw: t.Raw, Anchors: b.held}); err != nil {
			return err
		}
	}
	for _, t := range b.held {
		out.Ack(t)
	}
	b.held = nil
	return nil
}

func count(b *bytes.Buffer, text string) int { return bytes.Count(b.Bytes(), []byte(text)) }
func lines(b *bytes.Buffer) int              { return count(b, "\n") }
