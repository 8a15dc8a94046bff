package stormtest

import (
	"slices"
	"strconv"

	"github.com/stormhost/stormhost/internal/rig"
)

// A Result is what a component did during one call.
type Result struct {
	ID            string // of the tuple that the call sent
	Acked, Failed bool   // that tuple was

	Emits       []Emit
	Acks, Fails []string // the ids of all tuples that the bolt finished, ticks aside
	Logs        []string // reported errors too
	Output      string   // what a cleanup hook printed
	Finished    bool     // the spout has ended its input
}

// An Emit is one emitted tuple. Values and ids have the types of
// [multilang.Value.Decode], so a whole number is an int64.
//
// [multilang.Value.Decode]: https://pkg.go.dev/github.com/stormhost/stormhost/multilang#Value.Decode
type Emit struct {
	Stream  string
	Values  []any
	Anchors []string // a bolt's: the [Result.ID] of each input
	ID      any      // a spout's; nil if the tuple is untracked
	Task    int      // the receiver of a direct emit; otherwise 0
}

// Values returns the values of each emit.
func (r Result) Values() [][]any {
	var all [][]any
	for _, e := range r.Emits {
		all = append(all, e.Values)
	}
	return all
}

func newResult(o rig.Outcome) Result {
	r := Result{Acks: ids(o.Acks), Fails: ids(o.Fails), Logs: o.Logs, Output: o.Output, Finished: o.Finished}
	if o.Sent > 0 {
		r.ID, r.Acked, r.Failed = strconv.Itoa(o.Sent), slices.Contains(o.Acks, o.Sent), slices.Contains(o.Fails, o.Sent)
	}
	for _, e := range o.Emits {
		values, _ := e.Values.Decode().([]any)
		r.Emits = append(r.Emits, Emit{Stream: e.Stream, Values: values, Anchors: ids(e.Anchors), ID: e.ID.Decode(), Task: e.Task})
	}
	return r
}

func ids(numbers []int) []string {
	var all []string
	for _, number := range numbers {
		all = append(all, strconv.Itoa(number))
	}
	return all
}
