package runtime

import (
	"errors"
	"fmt"
	"time"

	"github.com/stormhost/stormhost/multilang"
	"github.com/stormhost/stormhost/topology"
)

const (
	firstReplayDelay = 50 * time.Millisecond
	maxDelay         = 30 * time.Second // of any backoff
	// maxWaiting is how many failed tuples may wait for a replay before their spout
	// is paused, or to be heard before they become dead letters.
	maxWaiting = 10_000
)

// A root is one attempt at a spout's tracked tuple.
type root struct {
	tree
	spout  *spout
	id     any
	values multilang.Value
	stream string
	// The fields are small, since there is one root for each tuple in flight.
	direct, generation, attempt int32
	replay, durable             bool
	rare                        *rareRoot
}

type rareRoot struct {
	born    time.Time // set if the tree is being timed
	failure *failure
}

// plant makes the first attempt at an emit, under the spout's lock.
func (s *spout) plant(e *topology.Emission, d delivery, traits topology.Traits) *tree {
	r := &root{
		spout: s, id: e.ID, values: d.values, stream: e.Stream, direct: int32(e.Task),
		generation: int32(s.generation), attempt: 1, replay: traits.Replay, durable: traits.Durable,
	}
	r.root = r
	r.open.Store(1)
	s.pending++
	if !s.sampling {
		s.sampling, r.rare = true, &rareRoot{born: time.Now()}
	}
	return &r.tree
}

// current reports, under the spout's lock, whether r's emitter still runs.
func (r *root) current() bool { return int(r.generation) == r.spout.generation }

// end counts the end of an attempt, under the spout's lock.
func (r *root) end(counter *int64) {
	*counter++
	if s := r.spout; r.rare != nil {
		s.sampling = false
		s.tally.Latency += time.Since(r.rare.born)
		s.tally.Samples++
	}
}

func (r *root) acked() {
	s := r.spout
	s.mu.Lock()
	r.end(&s.tally.Acked)
	r.answer(true)
	s.mu.Unlock()
	if s.verbose {
		s.show("acked", r.delivery())
	}
}

// answer posts r's result, under the spout's lock.
func (r *root) answer(ack bool) {
	s := r.spout
	if !r.current() {
		return
	}
	s.pending--
	if ack {
		s.post(r.id)
		return
	}
	s.mailbox.fails = append(s.mailbox.fails, r)
	s.nudge()
}

func (r *root) failed(f *failure) {
	s := r.spout
	if s.verbose {
		s.show("failed", r.delivery())
	}
	var noReplay error
	s.mu.Lock()
	r.end(&s.tally.Failed)
	r.rare = &rareRoot{failure: f}
	switch {
	case f.buried:
	case !r.current():
		noReplay = errSpoutGone
	case s.run.sealed.Load():
		noReplay = errors.New("the run is closing")
	case !r.replay && len(s.mailbox.fails) >= maxWaiting:
		noReplay = errors.New("its spout does not take fails")
	case !r.replay:
		r.answer(false)
		s.mu.Unlock()
		return
	case allows(s.run.host.Retries, DefaultRetries, int(r.attempt)):
		s.waiting++
		time.AfterFunc(backoff(firstReplayDelay, int(r.attempt)), r.retry)
		s.mu.Unlock()
		return
	}
	s.mu.Unlock()

	saved := s.run.losses.file != nil
	if !f.buried {
		saved = r.bury(noReplay)
	}
	if saved && r.durable {
		saved = s.run.losses.sync()
	}
	if s.run.ctx.Err() == nil { // An aborted run may have failed to write it.
		s.mu.Lock()
		r.answer(saved || !r.replay)
		s.mu.Unlock()
	}
}

// retry emits r's tuple again. It need not wait for room: the spout does.
func (r *root) retry() {
	s, f := r.spout, r.rare.failure
	again := &root{
		spout: s, id: r.id, values: r.values, stream: r.stream, direct: r.direct,
		generation: r.generation, attempt: r.attempt + 1, replay: true, durable: r.durable,
	}
	if again.root, again.victim = again, r.victim; f.poison {
		again.victim = f.at
	}
	again.open.Store(1)
	if s.run.ctx.Err() == nil {
		e := &topology.Emission{Stream: r.stream, Task: int(r.direct), Len: r.values.Len()}
		_, _ = s.send(e, delivery{values: r.values, tree: &again.tree}) // An error has aborted the run.
		s.Flush()
	}
	s.mu.Lock()
	s.waiting--
	s.tally.Replayed++
	s.nudge()
	s.mu.Unlock()
}

func (r *root) delivery() delivery {
	return delivery{source: r.spout.source(r.stream), values: r.values}
}

// bury makes a dead letter of a failed root, and reports whether that was saved.
func (r *root) bury(noReplay error) bool {
	f := *r.rare.failure
	if noReplay != nil {
		f.cause = fmt.Errorf("%w (not replayed: %w)", f.cause, noReplay)
	}
	return r.spout.deadLetter(r.delivery(), &f, int(r.attempt))
}

// allows reports whether a limit, as [Host.Retries] spells one, allows the nth time.
func allows(limit, fallback, nth int) bool {
	if limit == 0 {
		limit = fallback
	}
	return limit == Forever || nth <= limit
}

// backoff returns the nth delay, from 1, of a series that doubles.
func backoff(first time.Duration, nth int) time.Duration {
	return min(first<<min(nth-1, 20), maxDelay)
}
