package runtime

import (
	"context"
	"errors"
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/stormhost/stormhost/internal/text"
	"github.com/stormhost/stormhost/topology"
)

const (
	maxRoom = 1024 // new tuples in one turn
	// A spout that has nothing to emit rests for a tenth of the time that this has
	// been so, within these bounds.
	minRest, maxRest = time.Millisecond, 50 * time.Millisecond
)

// A spout is the host's side of a spout task.
type spout struct {
	*task
	noBolt
	maxPending int
	wake       chan struct{} // for Turn
	rest       *time.Timer

	mu      sync.Mutex
	arena   arena
	tally   Counts
	mailbox mailbox
	// generation counts the times that the component has returned. Results go only
	// to the one that emitted.
	generation int
	pending    int // this generation's tuples that have no result yet
	waiting    int // of those, how many wait to be replayed
	credit     int // fails that may be answered with an emit, past Host.MaxTuples
	leftToIt   int // fails that it has heard and the host does not replay, of all generations
	sampling   bool

	room      int
	offered   time.Time // when it was last asked for tuples, if that was its last turn
	emitted   int64     // tally.Emitted at that time
	idleSince time.Time
	restUntil time.Time

	hungry, toldToStop, finished bool
}

func newSpout(t *task) *spout {
	s := &spout{task: t, wake: make(chan struct{}, 1), room: 16, rest: time.NewTimer(time.Hour)}
	s.rest.Stop()
	if t.info.Acks {
		s.maxPending = t.info.Conf.Int(topology.KeyMaxSpoutPending, 0)
	}
	return s
}

func (s *spout) Emit(e *topology.Emission) error {
	s.Alive()
	var traits topology.Traits
	if known := s.traits(); known != nil {
		traits = *known
	}
	s.mu.Lock()
	if s.credit > 0 {
		s.credit--
	} else if !s.run.admit() {
		s.mu.Unlock()
		return topology.ErrStopped
	}
	d := delivery{values: s.arena.keep(e.Values)}
	s.tally.Emitted++
	switch {
	case e.ID == nil:
	case s.info.Acks || traits.Replay:
		d.tree = s.plant(e, d, traits)
	default:
		s.tally.Acked++
		s.post(e.ID)
	}
	s.mu.Unlock()
	return s.emit(e, d)
}

func (s *spout) Turn(ctx context.Context) (topology.Turn, error) {
	select {
	case <-s.run.boltsReady:
	case <-ctx.Done():
	}
	for ctx.Err() == nil {
		s.mu.Lock()
		turn, ready, err := s.nextTurn()
		s.hungry = !ready
		stop, rest := s.run.stopping.Done(), time.Until(s.restUntil)
		if s.toldToStop || s.finished {
			stop, rest = nil, 0
		}
		resting := !ready && stop != nil && s.free() > 0
		s.mu.Unlock()
		if ready {
			s.Alive()
			return turn, err
		}

		s.Flush()
		if resting {
			s.rest.Reset(rest)
		}
		select {
		case <-s.wake:
		case <-s.rest.C:
		case <-stop:
		case <-ctx.Done():
		}
		s.rest.Stop()
	}
	return topology.Turn{}, ctx.Err()
}

func (s *spout) nextTurn() (turn topology.Turn, ready bool, err error) {
	now := time.Now()
	s.review(now)
	var failed bool
	if turn.Results, failed, err = s.mailbox.collect(); err != nil {
		return turn, true, topology.Fatal(err)
	}
	if failed {
		if s.credit++; !s.mailbox.told.replay {
			s.leftToIt++
		}
	}
	stopping := s.run.stopping.Err() != nil
	switch {
	case failed: // It comes last and alone, so the next turn shows that it was heard.
	case stopping && !s.toldToStop && !s.finished:
		s.toldToStop = true
	case stopping || s.finished:
		if len(turn.Results) == 0 && s.pending == 0 {
			return turn, true, io.EOF
		}
		return turn, len(turn.Results) > 0, nil
	case s.free() > 0 && (len(turn.Results) > 0 || !now.Before(s.restUntil)):
		turn.Room, s.offered, s.emitted = s.free(), now, s.tally.Emitted
	default:
		return turn, len(turn.Results) > 0, nil
	}
	return turn, true, nil
}

// review sizes the next offer by how the last one went.
func (s *spout) review(now time.Time) {
	if s.offered.IsZero() {
		return
	}
	switch took := now.Sub(s.offered); {
	case s.tally.Emitted == s.emitted:
		if s.idleSince.IsZero() {
			s.idleSince = now
		}
		s.restUntil = s.offered.Add(min(max(now.Sub(s.idleSince)/10, minRest), maxRest))
	case took < windowTime:
		s.idleSince, s.room = time.Time{}, min(2*s.room, maxRoom)
	default:
		s.idleSince, s.room = time.Time{}, max(s.room/2, 1)
	}
	s.offered = time.Time{}
}

// free returns how many new tuples the spout may emit now.
func (s *spout) free() int {
	room := s.room
	if s.maxPending > 0 {
		room = min(room, s.maxPending-s.pending)
	}
	if s.run.host.MaxTuples > 0 {
		room = int(min(int64(room), s.run.budget.Load()))
	}
	if s.waiting >= maxWaiting {
		return 0
	}
	return room
}

func (s *spout) nudge() {
	if s.hungry {
		s.hungry = false
		signal(s.wake)
	}
}

func (s *spout) Finish(err error) {
	if err != nil {
		s.run.failLater(fmt.Errorf("%s: %w", s.node, err))
		s.run.stop()
	}
	s.mu.Lock()
	s.finished = true
	s.nudge()
	s.mu.Unlock()
	s.Flush()
	signal(s.run.changed)
}

func (s *spout) sweep(time.Duration) (busy bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return !s.hungry && !s.finished && isClosed(s.run.boltsReady)
}

func (s *spout) crashed(c *topology.Crash) (progress bool) {
	s.leave()
	c.Next = "; it starts afresh, and hears nothing of its predecessor's tuples"
	return c.Blameless || c.Ran >= steady
}

func (s *spout) ended(*topology.Crash) error {
	s.leave()
	s.Finish(nil)
	return nil
}

var errSpoutGone = errors.New("its spout has exited")

// leave ends a generation. The fails that it never heard become dead letters.
func (s *spout) leave() {
	s.mu.Lock()
	s.generation++
	unheard := s.mailbox.clear()
	s.pending, s.credit, s.offered = 0, 0, time.Time{}
	s.hungry, s.toldToStop, s.finished = false, false, false
	s.mu.Unlock()
	for _, r := range unheard {
		r.bury(errSpoutGone)
	}
}

// warnOfFails says what the host cannot know: whether failed tuples came again.
func (s *spout) warnOfFails() {
	s.mu.Lock()
	fails := s.leftToIt
	s.mu.Unlock()
	if fails > 0 {
		s.run.log.Warn(fmt.Sprintf("%s heard %s; a tuple that it did not emit again is gone", s, text.Count(fails, "fail")))
	}
}

func (s *spout) counts() Counts {
	s.mu.Lock()
	defer s.mu.Unlock()
	c := s.tally
	c.Pending = int64(s.pending)
	return c
}
