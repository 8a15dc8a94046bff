package shell

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"strconv"
	"sync"
	"time"

	"github.com/stormhost/stormhost/multilang"
	"github.com/stormhost/stormhost/topology"
)

const (
	// commandTime is how long a command stays open for a spout that waits for its source.
	commandTime = 100 * time.Millisecond
	guestTries  = 4
)

var errFailed = errors.New("the tuple failed, or timed out")

// A guestSpout is the [topology.Task] of a served spout. A goroutine of its own
// answers the host's commands, so a Next that blocks holds back no sync.
type guestSpout struct {
	*guest
	mu      sync.Mutex
	changed sync.Cond
	replay  bool
	pending map[string][]*tracked // by the id that the host knows, which a Failer may use twice
	serial  int64
	turn    topology.Turn
	errs    []error

	open                   bool // a command is, so the spout may emit
	waiting                bool // the spout is in Turn, with nothing to do
	ready, finished, ended bool
}

// A tracked is an emit that has no result yet.
type tracked struct {
	id    any
	frame multilang.Message
	tries int
}

func newGuestSpout(g *guest) *guestSpout {
	s := &guestSpout{guest: g, pending: map[string][]*tracked{}}
	s.changed.L = &s.mu
	return s
}

func (s *guestSpout) Ready(traits topology.Traits) {
	s.mu.Lock()
	s.replay, s.ready = traits.Replay, true
	s.mu.Unlock()
	s.in.start()
	go func() {
		defer s.end()
		for inputs := s.in.take(nil); len(inputs) > 0; inputs = s.in.take(inputs) {
			for i := range inputs {
				if inputs[i].Command == multilang.Cleanup {
					return
				}
				s.obey(&inputs[i])
			}
		}
	}()
}

func (s *guestSpout) end() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.ended = true
	s.changed.Broadcast()
	if !s.waiting {
		s.stop() // Next is waiting for its source.
	}
}

func (s *guestSpout) obey(in *multilang.Input) {
	s.mu.Lock()
	defer s.mu.Unlock()
	wait := s.waiting || in.Command == multilang.Next
	switch in.Command {
	case multilang.Next:
		if !s.finished {
			s.turn.Room = max(in.Count, 1)
		}
	case multilang.Ack, multilang.Fail:
		if len(in.IDs) == 0 {
			in.IDs = append(in.IDs, in.ID)
		}
		for _, id := range in.IDs {
			s.settle(id, in.Command == multilang.Ack)
		}
	}
	s.open = true
	s.changed.Broadcast()
	timer := time.AfterFunc(commandTime, func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		wait = false
		s.changed.Broadcast()
	})
	for wait && !s.ended && (!s.waiting || s.hasWork()) {
		s.changed.Wait()
	}
	timer.Stop()
	s.open, s.turn.Room = false, 0
	s.out.put(&multilang.Message{Command: multilang.Sync})
	s.out.flush()
}

func (s *guestSpout) hasWork() bool { return s.turn.Room > 0 || len(s.turn.Results) > 0 }

func idKey(id multilang.Value) string { return string(id.Kind()[:1]) + id.String() }

func (s *guestSpout) settle(id multilang.Value, acked bool) {
	key := idKey(id)
	same := s.pending[key]
	if len(same) == 0 {
		return
	}
	t, result := same[0], topology.Result{ID: same[0].id}
	switch t.tries++; {
	case acked:
	case !s.replay:
		result.Err = errFailed
	case t.tries < guestTries || !s.extended:
		s.out.put(&t.frame)
		return
	default:
		result.Err = errFailed
		s.errs = append(s.errs[:min(len(s.errs), 100)], fmt.Errorf("gave up on the tuple %s after %d tries", []byte(t.frame.Tuple), t.tries))
		s.info.Log.Error(s.errs[len(s.errs)-1].Error())
	}
	if s.pending[key] = same[1:]; len(same) == 1 {
		delete(s.pending, key)
	}
	s.turn.Results = append(s.turn.Results, result)
}

func (s *guestSpout) Turn(context.Context) (topology.Turn, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for s.waiting = true; !s.hasWork() && !s.ended; s.changed.Wait() {
		s.changed.Broadcast()
	}
	turn := s.turn
	if s.waiting, s.turn = false, (topology.Turn{}); s.ended {
		if turn.Room = 0; len(turn.Results) == 0 {
			return turn, io.EOF
		}
	}
	return turn, nil
}

// Emit waits for a command, since Storm reads nothing in between.
func (s *guestSpout) Emit(e *topology.Emission) error {
	var m multilang.Message
	s.mu.Lock()
	for !s.open && !s.ended && s.ready {
		s.changed.Wait()
	}
	if e.ID != nil {
		m.ID = s.track(e)
	}
	return s.emit(e, &m, &s.mu)
}

// track returns the id to give the host: the spout's own, if it survives JSON and,
// for a tuple that may be replayed, tells it from all other pending ones.
func (s *guestSpout) track(e *topology.Emission) (id multilang.Value) {
	switch e.ID.(type) {
	case string, int, int64, multilang.Value:
		id, _ = multilang.Encode(e.ID)
	}
	if _, whole := id.Int(); !whole && (id.Kind() != multilang.String || id[len(id)-1] != '"') {
		id = s.newID()
	}
	key := idKey(id)
	for s.replay && len(s.pending[key]) > 0 {
		id = s.newID()
		key = idKey(id)
	}
	t := &tracked{id: e.ID}
	if s.replay {
		t.frame = multilang.Message{
			Command: multilang.Emit, ID: id, Stream: e.Stream, Task: e.Task, Tuple: bytes.Clone(e.Values), NoTaskIDs: true,
		}
	}
	s.pending[key] = append(s.pending[key], t)
	return id
}

func (s *guestSpout) newID() multilang.Value {
	s.serial++
	return strconv.AppendQuote(nil, "#"+strconv.FormatInt(s.serial, 10))
}

// Finish leaves a spout idle on Storm, where a child that exits kills its worker.
func (s *guestSpout) Finish(err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if err != nil {
		s.errs, s.ended = append(s.errs, err), true
	} else if s.extended && !s.finished && !s.ended {
		s.out.put(&multilang.Message{Command: multilang.Finish})
	}
	s.finished = true
}

func (s *guestSpout) failure() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return errors.Join(s.errs...)
}
