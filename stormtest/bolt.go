package stormtest

import (
	"slices"
	"strconv"
	"testing"

	"github.com/stormhost/stormhost/internal/rig"
	"github.com/stormhost/stormhost/topology"
)

// A Bolt is a running bolt under test.
type Bolt struct {
	subject
	from, stream string
}

// StartBolt starts a bolt, which is killed when the test ends.
func StartBolt(t testing.TB, bolt topology.Component, options ...Option) *Bolt {
	t.Helper()
	return &Bolt{subject: start(t, bolt, false, options)}
}

// From returns the same bolt, with tuples coming from another [Input].
func (b *Bolt) From(component, stream string) *Bolt {
	return &Bolt{b.subject, component, stream}
}

// Send sends a tuple, and returns once the bolt has acked or failed it.
func (b *Bolt) Send(values ...any) Result {
	b.t.Helper()
	a := b.tuple(values)
	a.Enough = func(o *rig.Outcome) bool { return slices.Contains(o.Acks, o.Sent) || slices.Contains(o.Fails, o.Sent) }
	return b.do(a, "the tuple's ack or fail (use Offer for a bolt that holds tuples)")
}

// Offer sends a tuple that the bolt may hold, as one that batches or joins does.
// It returns once the bolt is through with reading it.
func (b *Bolt) Offer(values ...any) Result {
	b.t.Helper()
	return b.do(b.tuple(values), "")
}

// Tick sends a tick, and returns once the bolt is through with reading it.
func (b *Bolt) Tick() Result {
	b.t.Helper()
	return b.do(rig.Action{Tick: true}, "")
}

// Await returns once the bolt has acked or failed the tuples, which no earlier
// [Result] may have reported. It is for a bolt that works in a thread or on a timer.
func (b *Bolt) Await(ids ...string) Result {
	b.t.Helper()
	return b.do(rig.Action{Enough: func(o *rig.Outcome) bool {
		return !slices.ContainsFunc(ids, func(id string) bool {
			number, _ := strconv.Atoi(id) // 0 is no tuple's
			return !slices.Contains(o.Acks, number) && !slices.Contains(o.Fails, number)
		})
	}}, "an ack or fail of each tuple")
}

// Close ends the bolt's input, and returns what its cleanup did.
func (b *Bolt) Close() Result {
	b.t.Helper()
	return b.do(rig.Action{Close: true}, "")
}

func (b *Bolt) tuple(values []any) rig.Action {
	b.t.Helper()
	return rig.Action{Send: b.encode(append([]any{}, values...)), From: b.from, Stream: b.stream}
}
