// Package rig runs one component, or a whole topology, a step at a time, and says
// what each step made it do. Test files and package stormtest stand on it.
//
// No step sleeps. One ends when the bolts have proved that they are through with
// their input, so only a bolt with timers or threads can act after it; for those,
// [Action.Enough] says what is still to come.
package rig

import (
	"github.com/stormhost/stormhost/internal/text"
	"github.com/stormhost/stormhost/multilang"
)

// A Rig is something under test. It belongs to one goroutine.
type Rig interface {
	// Do takes one step. After an error, or an Action with Close, only Kill is left.
	Do(Action) (Outcome, error)
	// Kill ends whatever still runs.
	Kill()
}

// An Action is one step. One of Send, Tick, Command and Close is set.
type Action struct {
	Send         multilang.Value // a tuple's values
	From, Stream string          // of Send; empty means the first there is

	Tick   bool
	TickTo string // a topology's bolt; empty means each that has a tick period

	Command multilang.Command // for a spout
	ID      multilang.Value   // of its ack or fail

	Close bool // end the input, and let cleanup hooks run

	// Enough, if set, prolongs the step until it returns true, nothing more can
	// happen or the time is up. The last two are no error.
	Enough func(*Outcome) bool
}

// An Outcome is what happened in one step. Tuples are known by number: the first
// that was sent is 1. Ticks have none, and their acks are left out.
type Outcome struct {
	Sent        int // the number of the tuple that this step sent
	Emits       []Emit
	Acks, Fails []int    // in a topology, of whole trees
	Logs        []string // reported errors too
	Output      string   // what was printed as a result
	Finished    bool     // the spout has ended its input

	Faults   []string // breaches of the protocol
	Evidence Evidence
}

// Evidence helps a person to see why an [Outcome] is not the one expected.
type Evidence struct {
	Frames   string // the last few, one to a line
	Reported string // the last error that a component reported
	Log      string // the end of a topology's
	Stderr   string
}

// String returns indented rows, each after a newline, fit for a terminal.
func (e Evidence) String() string {
	return text.Rows([][2]string{{"error:", e.Reported}, {"frames:", e.Frames}, {"log:", e.Log}, {"stderr:", e.Stderr}})
}

// An Emit is one emitted tuple.
type Emit struct {
	Component string
	Stream    string
	Values    multilang.Value
	Anchors   []int           // of a bolt on its own
	ID        multilang.Value // of a spout's tracked tuple
	Task      int             // of a direct emit
}

// Add appends what happened in a later step.
func (o *Outcome) Add(later Outcome) {
	o.Emits = append(o.Emits, later.Emits...)
	o.Acks, o.Fails = append(o.Acks, later.Acks...), append(o.Fails, later.Fails...)
	o.Logs, o.Faults = append(o.Logs, later.Logs...), append(o.Faults, later.Faults...)
	o.Output += later.Output
	o.Finished, o.Evidence = o.Finished || later.Finished, later.Evidence
}
