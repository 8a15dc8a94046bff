package builtin

import (
	"context"
	"strconv"

	"github.com/stormhost/stormhost/topology"
)

// Count is a bolt that emits each tuple's first value, and how often this task
// has seen that value, anchored. Values that differ only in their JSON spelling
// are counted together.
type Count struct{}

// Prepare implements [Options].
func (*Count) Prepare(string) error { return nil }

// Outputs returns the input's first field and "count".
func (*Count) Outputs(input []string) []string {
	if len(input) == 0 || input[0] == "count" {
		return []string{"value", "count"}
	}
	return []string{input[0], "count"}
}

// Run implements [topology.Component].
func (*Count) Run(ctx context.Context, task topology.Task) error {
	return topology.BoltOf(func() *counter { return new(counter) }).Run(ctx, task)
}

type counter struct {
	counts keyed[int64]
	tuple  []byte
}

func (c *counter) Process(in topology.Tuple, out topology.Emitter) error {
	if in.IsTick() {
		return nil
	}
	value := in.Value(0)
	if value == nil {
		return errNoValues
	}
	n := c.counts.entry(value)
	*n++
	c.tuple = append(append(append(c.tuple[:0], '['), value...), ',')
	c.tuple = append(strconv.AppendInt(c.tuple, *n, 10), ']')
	return out.Send(topology.Message{Raw: c.tuple})
}
