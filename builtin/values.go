package builtin

import (
	"context"
	"io"

	"github.com/stormhost/stormhost/topology"
)

// Values returns a spout that emits a tuple for each value, and ends. A []any
// is a whole tuple, and anything else a tuple's only value. The tuples are
// tracked, and dealt out among the spout's tasks.
func Values(values ...any) topology.Component {
	return topology.SpoutOf(func() *valuesSpout { return &valuesSpout{values: values} })
}

type valuesSpout struct {
	values       []any
	next, stride int
}

func (s *valuesSpout) Open(_ context.Context, info *topology.Info, _ topology.Emitter) error {
	s.next, s.stride = info.Index, info.Count
	return nil
}

func (s *valuesSpout) Next(_ context.Context, out topology.Emitter) error {
	i := s.next
	if i >= len(s.values) {
		return io.EOF
	}
	s.next += s.stride
	tuple, ok := s.values[i].([]any)
	if !ok {
		tuple = s.values[i : i+1]
	}
	return out.Send(topology.Message{Values: tuple, ID: i})
}
