package topology

import (
	"slices"

	"github.com/stormhost/stormhost/multilang"
)

// A Tuple is one delivery of values to a bolt. The values stay JSON until they
// are asked for. A bolt may keep a Tuple, but must not change it.
type Tuple struct {
	*Source
	ID  TupleID
	Raw multilang.Value // the values, as an array
}

// A Source is the task and stream that a tuple came from.
type Source struct {
	Component string
	Stream    string
	Task      int
	Fields    []string
}

// A TupleID names a delivery within the receiving task. Ids are positive and
// grow in the order of delivery.
type TupleID int64

// TickSource is the source of tick tuples. Their one value is the period in seconds.
func TickSource() *Source {
	return &Source{
		Component: multilang.SystemComponent, Stream: multilang.TickStream,
		Task: multilang.SystemTask, Fields: []string{"rate_secs"},
	}
}

// IsTick reports whether the tuples of s are ticks.
func (s *Source) IsTick() bool {
	return s.Task == multilang.SystemTask && s.Stream == multilang.TickStream
}

// Values returns every value, with the types of [multilang.Value.Decode].
func (t Tuple) Values() []any {
	values, _ := t.Raw.Decode().([]any)
	return values
}

// Value returns value i as JSON, or nil if there is none. It does not allocate,
// and can be emitted as it is.
func (t Tuple) Value(i int) multilang.Value { return t.Raw.Index(i) }

// Text returns value i if it is a string, and otherwise its JSON.
func (t Tuple) Text(i int) string { return t.Value(i).String() }

// Field returns the named field's value, with the types of
// [multilang.Value.Decode], or nil if there is no such field.
func (t Tuple) Field(name string) any { return t.Value(slices.Index(t.Fields, name)).Decode() }
