package topology

import (
	"errors"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/stormhost/stormhost/multilang"
)

// Metrics by which a spout tells how far it is through finite input, in any unit.
const (
	MetricProgressDone  = "progress_done"
	MetricProgressTotal = "progress_total"
)

// An Emitter is a Go spout's or bolt's way to talk to its host. It may be copied,
// kept and used from any goroutine until the component is closed.
type Emitter struct {
	*link
	input TupleID // the tuple being processed, if any
}

// link is what all Emitters of a task share.
type link struct {
	task    Task
	settled atomic.Int64 // the tuple that was last acked or failed by hand
	sent    atomic.Int64 // emits that were not for an input
}

// A Message is an emit with every option.
type Message struct {
	Stream string // empty means DefaultStream
	Values []any
	Raw    multilang.Value // the values as a valid JSON array, instead of Values
	Task   int             // the receiver, on a stream with a Direct grouping

	// ID makes a spout's tuple tracked: it comes back in Ack or Fail.
	ID any
	// Anchors are the inputs that fail if a bolt's tuple does. Nil means the one
	// being processed; use an empty slice for none.
	Anchors []Tuple
	// Receivers, if not nil, is set to the ids of the tasks that get the tuple.
	Receivers *[]int
}

// draft is the memory that one emit is put together in.
type draft struct {
	Emission
	json []byte
}

var drafts = sync.Pool{New: func() any { return new(draft) }}

// Emit sends values on the default stream, encoded by [multilang.AppendValue].
// In a bolt the tuple is anchored to the input being processed. In a spout it is
// untracked; see [Message.ID]. Emit blocks while the receivers are full.
func (e Emitter) Emit(values ...any) error { return e.Send(Message{Values: values}) }

// Send is [Emitter.Emit] with options. It keeps none of m's slices.
func (e Emitter) Send(m Message) (err error) {
	d := drafts.Get().(*draft)
	defer drafts.Put(d)
	d.Stream, d.Task, d.ID, d.WantReceivers = m.Stream, m.Task, m.ID, m.Receivers != nil
	if m.Raw != nil {
		if m.Raw.Kind() != multilang.Array {
			return errors.New("emit: Raw is not a JSON array")
		}
		d.Values, d.Len = m.Raw, m.Raw.Len()
	} else {
		if d.json, err = multilang.AppendArray(d.json[:0], m.Values); err != nil {
			return fmt.Errorf("emit: %w", err)
		}
		d.Values, d.Len = d.json, len(m.Values)
	}
	d.Anchors = d.Anchors[:0]
	if e.input == 0 {
		e.sent.Add(1)
	} else if m.Anchors == nil {
		d.Anchors = append(d.Anchors, e.input)
	}
	for _, anchor := range m.Anchors {
		d.Anchors = append(d.Anchors, anchor.ID)
	}
	if err = e.task.Emit(&d.Emission); err == nil && m.Receivers != nil {
		*m.Receivers = append([]int{}, d.Receivers...)
	}
	return err
}

// Ack finishes a tuple by hand; see [ErrHold].
func (e Emitter) Ack(t Tuple) {
	e.settle(t)
	_ = e.task.Ack(t.ID) // An error ends the task, which Receive reports.
}

// Fail fails a tuple by hand; see [ErrHold].
func (e Emitter) Fail(t Tuple, cause error) {
	e.settle(t)
	_ = e.task.Fail(t.ID, cause) // as in Ack
}

// settle keeps the return of Process from finishing its input a second time.
func (e Emitter) settle(t Tuple) {
	if t.ID == e.input {
		e.settled.Store(int64(t.ID))
	}
}

// Wait calls f with the task's timeouts stopped, for a wait on the outside world
// that may rightly take any time, such as a write to a full pipe.
func (e Emitter) Wait(f func() error) error {
	defer e.task.Pause()()
	return f()
}

// Metric records a measurement, as a child's metrics frame does.
func (e Emitter) Metric(name string, value float64) { e.task.Metric(name, value) }
