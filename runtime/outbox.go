package runtime

import (
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/stormhost/stormhost/internal/text"
	"github.com/stormhost/stormhost/topology"
)

const (
	linger    = time.Millisecond // the longest that a tuple waits for company
	hurried   = 16
	laneBytes = 64 << 10
)

// An outbox routes a task's emits, and gathers them into a batch per receiver.
type outbox struct {
	mu       sync.Mutex
	streams  map[string]*stream
	usual    *stream // the default stream
	loaded   []*lane // those that may hold deliveries
	picks    []pick
	timer    *time.Timer
	armed    bool
	activeAt time.Time // of the last emit or flush, as of when the timer is not armed
	burst    int       // emits since a pause
}

// A lane is the batch for one receiving task.
type lane struct {
	to     *bolt
	batch  []delivery
	bytes  int
	listed bool // in loaded
}

func (l *lane) flush() {
	if len(l.batch) > 0 {
		l.to.enqueue(l.batch, l.bytes)
		clear(l.batch)
		l.batch, l.bytes = l.batch[:0], 0
	}
}

func (o *outbox) flush() {
	for _, l := range o.loaded {
		l.flush()
		l.listed = false
	}
	o.loaded = o.loaded[:0]
}

// Flush implements [topology.Task].
func (t *task) Flush() {
	o := &t.out
	o.mu.Lock()
	o.flush()
	if o.armed {
		o.armed, o.activeAt = false, time.Now()
		o.timer.Stop()
	}
	o.mu.Unlock()
}

// A breach is an emit that Storm would die of.
type breach struct{ kind, message string }

// send routes d as e asks. It takes over one count of d's tree, and returns the
// groups of tasks that the sender must wait for, each with [task.awaitRoom].
func (t *task) send(e *topology.Emission, d delivery) (waits [][]*bolt, err error) {
	o := &t.out
	o.mu.Lock()
	fault, unroutable := t.address(e, &d)
	if fault != nil && t.run.host.Strict {
		o.mu.Unlock()
		return nil, t.Fault(fault.kind, fault.message)
	}
	if e.WantReceivers {
		e.Receivers = e.Receivers[:0]
	}
	receivers := len(o.picks)
	if receivers > 1 {
		d.tree.retain(receivers - 1)
	}
	for _, p := range o.picks {
		o.load(p, d)
		if e.WantReceivers {
			e.Receivers = append(e.Receivers, p.lane.to.info.TaskID)
		}
		if tasks := p.blockers(); tasks != nil {
			waits = append(waits, tasks)
		}
	}
	if waits != nil {
		o.flush()
	} else if !o.armed && receivers > 0 {
		o.hurryOrLinger()
	}
	o.mu.Unlock()

	if t.verbose {
		t.show("emit", d)
	}
	if fault != nil {
		_ = t.Fault(fault.kind, fault.message) // Only a strict host returns an error.
	}
	if unroutable != nil {
		return nil, t.misrouted(d, unroutable)
	}
	if receivers == 0 {
		d.tree.release()
	}
	return waits, nil
}

// hurryOrLinger sends on the first few tuples after a pause at once, which under a
// light load saves both the wait and the timer. Further ones wait for company.
func (o *outbox) hurryOrLinger() {
	now := time.Now()
	if now.Sub(o.activeAt) > linger {
		o.burst = 0
	}
	o.activeAt = now
	if o.burst++; o.burst <= hurried {
		o.flush()
		return
	}
	o.armed = true
	o.timer.Reset(linger)
}

func (o *outbox) load(p pick, d delivery) {
	l := p.lane
	p.route.tuples++
	l.batch = append(l.batch, d)
	l.bytes += len(d.values)
	if len(l.batch) >= int(l.to.queue.batch.Load()) || l.bytes >= laneBytes {
		l.flush()
	} else if !l.listed {
		l.listed = true
		o.loaded = append(o.loaded, l)
	}
}

// emit is send, and then the wait.
func (t *task) emit(e *topology.Emission, d delivery) error {
	waits, err := t.send(e, d)
	for _, tasks := range waits {
		if err = t.awaitRoom(tasks); err != nil {
			break
		}
	}
	return err
}

// address sets d's source and the outbox's picks.
func (t *task) address(e *topology.Emission, d *delivery) (fault *breach, unroutable error) {
	o := &t.out
	o.picks = o.picks[:0]
	if e.Unsendable != nil {
		d.source = t.source(e.Stream)
		return nil, e.Unsendable
	}
	s := o.usual
	if e.Stream != "" {
		if s = o.streams[e.Stream]; s == nil && t.node.AnyOutput {
			s = o.usual
		}
	}
	if s == nil {
		d.source = t.source(e.Stream)
		message := fmt.Sprintf("emitted on stream %q, which it does not declare%s",
			d.source.Stream, text.Suggest(d.source.Stream, t.info.Streams))
		return &breach{"stream", message}, errors.New("it is on a stream that is not declared")
	}
	d.source = s.source
	if e.Len != len(s.source.Fields) && !t.node.AnyOutput {
		fault = &breach{"values", fmt.Sprintf("emitted %s on stream %q, which declares the fields %q",
			text.Count(e.Len, "value"), s.source.Stream, s.source.Fields)}
	}
	if e.Task != 0 {
		return o.addressDirect(s, e.Task, fault)
	}
	for _, r := range s.routes {
		if o.picks, unroutable = r.choose(o.picks, s.source, d.values); unroutable != nil {
			o.picks = o.picks[:0]
			return fault, unroutable
		}
		if r.kind == namedTask {
			fault = &breach{"direct", fmt.Sprintf("named no task in an emit on stream %q, which %s takes by DIRECT", s.source.Stream, r.to)}
		}
	}
	if len(o.picks) == 0 && fault != nil && fault.kind == "direct" {
		unroutable = errors.New("it names no task, and its stream is DIRECT")
	}
	return fault, unroutable
}

func (o *outbox) addressDirect(s *stream, task int, fault *breach) (*breach, error) {
	for _, r := range s.routes {
		if l := r.lane(task); l != nil {
			o.picks = append(o.picks, pick{r, l})
			if r.kind != namedTask {
				fault = &breach{"direct", fmt.Sprintf("emitted directly to %s, whose grouping is %s, not DIRECT", r.to, r.Grouping.Type)}
			}
			return fault, nil
		}
	}
	if len(s.routes) == 0 {
		fault = &breach{"direct", fmt.Sprintf("emitted directly on stream %q, which has no subscriber", s.source.Stream)}
	}
	return fault, fmt.Errorf("task %d does not subscribe to its stream", task)
}

// misrouted makes a dead letter of an emit that has nowhere to go.
func (t *task) misrouted(d delivery, cause error) error {
	t.bury(d, &failure{at: t.node, cause: fmt.Errorf("cannot be routed: %w", cause)})
	return t.run.ctx.Err()
}
