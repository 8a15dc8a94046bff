package shell

import (
	"context"
	"errors"
	"io"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/stormhost/stormhost/multilang"
	"github.com/stormhost/stormhost/topology"
)

// A bolt is a session's part for a child that takes tuples.
type bolt struct {
	*session
	senders map[*topology.Source]multilang.Sender
	frames  []byte

	sent, proven atomic.Int64 // the newest ids
	finishes     atomic.Int64 // acks and fails
	afterError   bool         // the last frame was an error
	surplusSync  bool         // and if so, the next sync belongs to it
	// Whether it has emitted for a tuple before finishing that, and whether otherwise.
	emitsEarly, emitsLate atomic.Bool

	// mu keeps the order of tuples and heartbeats the same in the pipe and in beats.
	mu        sync.Mutex
	heartbeat heartbeat
}

func newBolt(s *session) *bolt {
	b := &bolt{session: s, senders: map[*topology.Source]multilang.Sender{}}
	b.heartbeat.init(s)
	return b
}

func (b *bolt) drive(ctx context.Context) error {
	b.mu.Lock()
	b.heartbeat.known = b.heartbeat.known || b.extension != nil
	b.heartbeat.stalledSince = time.Now()
	// A child that cannot take a heartbeat should die of it before it has any
	// state, and before a tuple could get the blame.
	first := !b.heartbeat.known && (b.info.Stateful || !b.info.Acks || b.memo.restarted)
	b.heartbeat.timer = time.AfterFunc(time.Hour, b.poll)
	b.schedule(pollPeriod)
	b.mu.Unlock()
	defer b.stopPolling()
	if first {
		b.probe(ctx, 0)
	}

	var batch []topology.Tuple
	for {
		var err error
		if batch, err = b.task.Receive(ctx, batch[:0]); errors.Is(err, io.EOF) {
			b.awaitRest(ctx)
		}
		if err != nil {
			return err
		}
		b.feed(ctx, batch)
		clear(batch)
	}
}

func (b *bolt) feed(ctx context.Context, batch []topology.Tuple) {
	b.mu.Lock()
	defer b.mu.Unlock()
	h := &b.heartbeat
	// A bolt that never acks must show in another way which tuple it is working on.
	mute := !b.info.Acks && b.finishes.Load() == 0
	if b.ahead() <= 0 {
		h.stalledSince = time.Now()
	}
	var source *topology.Source
	var sender multilang.Sender
	var id [24]byte
	for i, t := range batch {
		if t.Source != source {
			source, sender = t.Source, b.sender(t.Source)
		}
		quoted := append(strconv.AppendInt(append(id[:0], '"'), int64(t.ID), 10), '"')
		b.frames = sender.AppendTuple(b.frames, quoted, t.Raw)
		switch last := i == len(batch)-1; {
		case mute && !h.on:
			b.spoonFeed(ctx, t.ID)
		case h.on && (mute || (last && h.known && (h.holds || t.IsTick()))):
			b.frames = h.append(b.frames, t.ID)
		}
	}
	b.sent.Store(int64(batch[len(batch)-1].ID))
	b.wire.write(b.frames)
	if b.frames = b.frames[:0]; cap(b.frames) > 4<<20 {
		b.frames = nil
	}
	b.schedule(pollPeriod)
}

func (b *bolt) sender(source *topology.Source) multilang.Sender {
	sender, ok := b.senders[source]
	if !ok {
		sender = multilang.NewSender(source.Component, source.Stream, source.Task)
		b.senders[source] = sender
	}
	return sender
}

// spoonFeed writes one tuple and waits until it is read, which shows that the one
// before is done. It is all that is left for a bolt with no acks and no heartbeats.
func (b *bolt) spoonFeed(ctx context.Context, id topology.TupleID) {
	end := b.wire.write(b.frames) // Task ids may follow, so the pipe need not become empty.
	b.frames, b.heartbeat.feeding = b.frames[:0], true
	b.mu.Unlock()
	began := time.Now()
	for !b.wire.hasRead(end) && ctx.Err() == nil {
		if waited := time.Since(began); waited > time.Millisecond {
			time.Sleep(min(waited/8, pollPeriod))
		}
	}
	before := b.sent.Swap(int64(id))
	if b.wire.hasRead(end) { // It may have died of what it read.
		b.task.Passed(topology.TupleID(before), false)
	}
	b.mu.Lock()
	b.heartbeat.stalledSince, b.heartbeat.feeding = time.Now(), false
}

func (b *bolt) ahead() int64 { return b.sent.Load() - b.proven.Load() }

func (b *bolt) handle(m *multilang.Message) (known bool, err error) {
	afterError := b.afterError
	b.afterError = m.Command == multilang.Error
	switch m.Command {
	case multilang.Emit:
		return true, b.handleEmit(m)
	case multilang.Ack, multilang.Fail:
		return true, b.handleFinish(m)
	case multilang.Sync:
		if idle := m.Idle; !afterError {
			b.doubt.lift()
			b.synced(idle)
		} else if !b.surplusSync {
			b.doubt.putOff(func(string) { b.synced(idle) })
		}
		return true, nil
	case multilang.Error:
		if b.surplusSync = fromPystorm(m.Text); b.surplusSync && b.getsHeartbeats() {
			b.noteError(m.Text, longDoubtTime)
			return true, nil
		}
	}
	return false, nil
}

func (b *bolt) handleEmit(m *multilang.Message) error {
	b.start()
	b.doubt.lift()
	e := &b.reading.emission
	e.Anchors = e.Anchors[:0]
	for _, raw := range m.Anchors {
		id, err := b.parseID(raw)
		if err != nil {
			return err
		}
		if id >= 0 {
			e.Anchors = append(e.Anchors, id)
		}
	}
	habit := &b.emitsLate
	if len(e.Anchors) > 0 && int64(e.Anchors[0]) > b.proven.Load() {
		habit = &b.emitsEarly
	}
	if !habit.Load() {
		habit.Store(true)
	}
	if len(e.Anchors) > 0 || len(m.Anchors) == 0 {
		return b.emit(m)
	}
	// It has taken a heartbeat for data, and what it made of that is not a result.
	if m.WantsTaskIDs() {
		b.reading.answer(nil)
	}
	return nil
}

func (b *bolt) handleFinish(m *multilang.Message) error {
	b.start()
	id, err := b.parseID(m.ID)
	if err != nil {
		return err
	}
	if id < 0 {
		b.doubt.confirm()
		b.mistookHeartbeat(id)
		return nil
	}
	if m.Command == multilang.Fail && b.doubt.raised.Load() {
		b.doubt.putOff(func(text string) {
			b.noteFinish(id)
			_ = b.task.Fail(id, errors.New(summary(text))) // A fault has ended the run.
		})
		return nil
	}
	b.doubt.lift()
	b.noteFinish(id)
	if m.Command == multilang.Fail {
		return b.task.Fail(id, nil)
	}
	return b.task.Ack(id)
}

func (b *bolt) noteFinish(id topology.TupleID) {
	b.finishes.Add(1)
	if int64(id) > b.proven.Load() {
		b.proven.Store(int64(id))
	}
}

// parseID returns 0 for what is no id of ours, and less for a heartbeat's.
func (b *bolt) parseID(raw multilang.Value) (id topology.TupleID, err error) {
	if raw.Kind() == multilang.String {
		raw = raw[1 : len(raw)-1]
	} else if err := b.task.Fault("id", "named a tuple by something other than its id, which is a string"); err != nil {
		return 0, err
	}
	sign := topology.TupleID(1)
	if len(raw) > 0 && raw[0] == '-' {
		sign, raw = -1, raw[1:]
	}
	for i, digit := range raw {
		if digit-'0' > 9 || i == 18 {
			return 0, nil
		}
		id = 10*id + topology.TupleID(digit-'0')
	}
	return sign * id, nil
}

func (b *bolt) judge(c *topology.Crash) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	h := &b.heartbeat
	switch read, unread := b.wire.progress(); {
	case c.Phase == topology.Starting && read == b.greeting && unread == 0 && c.Trace == "" && time.Since(h.stalledSince) > time.Second:
		c.Phase = topology.Running // It has had no input, and has long been waiting for some.
	case c.Phase == topology.Running && b.cmd.Heartbeats == Auto && !h.known && !b.killed() &&
		len(h.beats) > 0 && int64(h.beats[0]) <= b.proven.Load():
		b.memo.noHeartbeats, c.Blameless = true, true
		c.Cause = "died of a heartbeat (" + c.Cause + "), so it gets no more; heartbeats: false saves this restart"
	}
	return c
}

// killed reports whether the child was ended from outside.
func (s *session) killed() bool { return s.process.State().String() == "signal: killed" }
