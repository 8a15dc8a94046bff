package stormtest

import (
	"testing"

	"github.com/stormhost/stormhost/internal/rig"
	"github.com/stormhost/stormhost/multilang"
	"github.com/stormhost/stormhost/topology"
)

// A Spout is a running spout under test. Each method gives it one command, and
// returns once it has answered.
type Spout struct{ subject }

// StartSpout starts and activates a spout, which is killed when the test ends.
func StartSpout(t testing.TB, spout topology.Component, options ...Option) *Spout {
	t.Helper()
	return &Spout{start(t, spout, true, options)}
}

// Next asks for tuples, of which there may be none.
func (s *Spout) Next() Result {
	s.t.Helper()
	return s.do(rig.Action{Command: multilang.Next}, "")
}

// Ack acks the tuple that has an [Emit.ID].
func (s *Spout) Ack(id any) Result {
	s.t.Helper()
	return s.do(rig.Action{Command: multilang.Ack, ID: s.encode(id)}, "")
}

// Fail fails the tuple that has an [Emit.ID].
func (s *Spout) Fail(id any) Result {
	s.t.Helper()
	return s.do(rig.Action{Command: multilang.Fail, ID: s.encode(id)}, "")
}

// Close stops the spout, and returns what its cleanup did.
func (s *Spout) Close() Result {
	s.t.Helper()
	return s.do(rig.Action{Close: true}, "")
}
