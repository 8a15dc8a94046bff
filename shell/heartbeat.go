package shell

import (
	"log/slog"
	"strconv"
	"time"

	"github.com/stormhost/stormhost/multilang"
	"github.com/stormhost/stormhost/topology"
)

const (
	pollPeriod = 20 * time.Millisecond // while a bolt has unread tuples
	// wary is how long acks must stall before a child gets a heartbeat that it may die of.
	wary = 200 * time.Millisecond
	// pulse is the time between heartbeats to a bolt that only holds tuples.
	pulse = 300 * time.Millisecond
)

// A heartbeat is a bolt's state for proving what its child has read when acks do
// not. A sync proves all before its heartbeat; without heartbeats, an empty pipe
// has to do. It is used under the bolt's lock.
type heartbeat struct {
	on      bool
	known   bool               // the child answers them
	holds   bool               // it keeps tuples unfinished, so each batch ends in one
	feeding bool               // spoonFeed is waiting
	beats   []topology.TupleID // for each one unanswered, the tuple before it
	count   int64
	settled chan struct{} // gets a value when one is answered, in whichever way

	timer        *time.Timer
	due          time.Time // of the timer; zero if it is off
	stopped      bool
	finishes     int64 // as of the last poll
	stalledSince time.Time
	pace         time.Duration // the time per ack, lately
}

func (h *heartbeat) init(s *session) {
	h.on, h.known = s.cmd.Heartbeats != Off && !s.memo.noHeartbeats, s.memo.answersHeartbeats
	h.settled = make(chan struct{}, 1)
}

// append appends a heartbeat that follows the given tuple. Its id is negative.
func (h *heartbeat) append(frames []byte, after topology.TupleID) []byte {
	h.count++
	h.beats = append(h.beats, after)
	beat := multilang.Heartbeat(strconv.AppendQuote(nil, strconv.FormatInt(-h.count, 10)))
	return beat.Append(frames)
}

func (h *heartbeat) settle() {
	select {
	case h.settled <- struct{}{}:
	default:
	}
}

func (b *bolt) getsHeartbeats() bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.heartbeat.on
}

// beat sends a heartbeat, unless the last frame is an unanswered one already.
func (b *bolt) beat() {
	h, sent := &b.heartbeat, topology.TupleID(b.sent.Load())
	if n := len(h.beats); n == 0 || h.beats[n-1] < sent {
		b.wire.write(h.append(nil, sent))
	}
}

func (b *bolt) synced(idle bool) {
	b.start()
	b.task.Alive()
	b.mu.Lock()
	defer b.mu.Unlock()
	h := &b.heartbeat
	if len(h.beats) == 0 {
		return
	}
	id := h.beats[0]
	h.beats, h.on, h.known, h.stalledSince = h.beats[1:], true, true, time.Now()
	b.memo.answersHeartbeats, b.memo.noHeartbeats = true, false
	if int64(id) > b.proven.Load() {
		b.proven.Store(int64(id))
	}
	b.task.Passed(id, idle)
	_, held := b.task.Backlog()
	h.holds = held > 0
	h.settle()
}

// mistookHeartbeat handles an ack or fail of a heartbeat. Some adapters send a
// sync as well; from the others it is the only answer that there will be.
func (b *bolt) mistookHeartbeat(id topology.TupleID) {
	b.mu.Lock()
	h := &b.heartbeat
	unanswered := !h.known && int64(-id) > h.count-int64(len(h.beats))
	b.mu.Unlock()
	if unanswered {
		b.stopHeartbeats("it takes heartbeats for tuples")
	}
}

func (b *bolt) stopHeartbeats(why string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if h := &b.heartbeat; b.cmd.Heartbeats == Auto && h.on {
		h.on, b.memo.noHeartbeats = false, true
		b.ready()
		b.log.print(slog.LevelWarn, why+", so it gets no more; heartbeats: false says so in advance")
	}
	b.heartbeat.settle()
}

func (b *bolt) schedule(delay time.Duration) {
	h := &b.heartbeat
	if due := time.Now().Add(delay); !h.stopped && (h.due.IsZero() || due.Before(h.due)) {
		h.due = due
		h.timer.Reset(delay)
	}
}

func (b *bolt) stopPolling() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.heartbeat.stopped = true
	b.heartbeat.timer.Stop()
}

// poll runs while the child has work, and asks for a proof once acks stall.
func (b *bolt) poll() {
	b.mu.Lock()
	defer b.mu.Unlock()
	h, now := &b.heartbeat, time.Now()
	if h.due = (time.Time{}); h.stopped {
		return
	}
	if n := b.finishes.Load(); n != h.finishes {
		h.pace = now.Sub(h.stalledSince) / time.Duration(n-h.finishes)
		h.finishes, h.stalledSince = n, now
	}
	stalled, started := now.Sub(h.stalledSince), b.hasStarted()
	overdue := stalled >= max(wary, 2*h.pace)
	unread, held := b.task.Backlog()
	switch {
	case h.feeding:
	case !h.on:
		if _, inPipe := b.wire.progress(); unread > 0 && inPipe == 0 && overdue {
			b.proven.Store(b.sent.Load())
			b.task.Passed(topology.TupleID(b.sent.Load()), false)
		}
	case unread > 0 && (h.known && stalled >= pollPeriod/2 || overdue && started),
		held > 0 && (h.known && !h.holds || stalled >= max(pulse, 2*h.pace) || stalled >= 3*pulse),
		unread == 0 && !started && overdue:
		b.beat()
	}
	switch {
	case unread > 0 || (!started && h.on):
		b.schedule(pollPeriod)
	case held > 0:
		b.schedule(pulse / 2)
	}
}
