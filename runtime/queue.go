package runtime

import (
	"fmt"
	"slices"
	"sync/atomic"
	"unsafe"

	"golang.org/x/sys/cpu"
)

const (
	queueBytes = 2 << 20
	maxBatch   = 256
	// cycleBytes limits the queue of a task in a cycle, where back edges cannot wait.
	cycleBytes = 256 << 20
)

// A queue holds the deliveries that wait for a bolt task, under the bolt's lock.
// Adding never blocks: a sender looks at full afterwards, and waits then.
type queue struct {
	items   []delivery
	head    int
	bytes   int
	waiters []chan struct{} // told once when it is no longer full

	// Senders read these for every tuple, so they stand apart from what changes as often.
	_     cpu.CacheLinePad
	full  atomic.Bool
	batch atomic.Int32 // how many deliveries a sender gathers before it adds them
	_     cpu.CacheLinePad
}

func (q *queue) len() int { return len(q.items) - q.head }

func (q *queue) pop() delivery {
	d := q.items[q.head]
	q.items[q.head] = delivery{}
	q.head++
	q.bytes -= len(d.values)
	return d
}

// resize brings what senders see in line with the task's window.
func (q *queue) resize(window int) {
	if batch := int32(min(window/4, maxBatch)); q.batch.Load() != batch {
		q.batch.Store(batch)
	}
	full := q.len() > window/2 || q.bytes >= queueBytes
	if q.full.Load() != full && q.full.Swap(full) {
		for _, waiter := range q.waiters {
			signal(waiter)
		}
		q.waiters = q.waiters[:0]
	}
}

// enqueue adds deliveries that hold the given number of bytes.
func (b *bolt) enqueue(batch []delivery, bytes int) {
	b.mu.Lock()
	q := &b.queue
	if q.head >= q.len() {
		n := copy(q.items, q.items[q.head:])
		clear(q.items[q.head:])
		q.items, q.head = q.items[:n], 0
	}
	q.items = append(q.items, batch...)
	q.bytes += bytes
	q.resize(b.window.size)
	runaway := q.bytes+q.len()*int(unsafe.Sizeof(delivery{})) > cycleBytes && b.node.stage.cyclic
	var refused []delivery
	for b.closing && q.len() > 0 {
		refused = append(refused, q.pop())
		q.resize(b.window.size)
	}
	b.nudge()
	b.mu.Unlock()

	for _, d := range refused {
		b.reject(d, &failure{at: b.node, cause: errClosed})
	}
	if runaway {
		b.run.abort(fmt.Errorf("the cycle of %s makes tuples faster than it finishes them: over %d MiB wait for %s",
			b.node.stage, cycleBytes>>20, b.node))
	}
}

// awaitRoom blocks until one of the tasks' queues is not full, or the run is aborted.
func (t *task) awaitRoom(tasks []*bolt) error {
	t.blocked.Add(1)
	defer t.blocked.Add(-1)
	room := make(chan struct{}, 1)
	for _, b := range tasks {
		b.mu.Lock()
		if b.queue.full.Load() {
			b.queue.waiters = append(b.queue.waiters, room)
		} else {
			signal(room)
		}
		b.mu.Unlock()
	}
	select {
	case <-room:
	case <-t.run.ctx.Done():
	}
	for _, b := range tasks {
		b.mu.Lock()
		b.queue.waiters = slices.DeleteFunc(b.queue.waiters, func(c chan struct{}) bool { return c == room })
		b.mu.Unlock()
	}
	return t.run.ctx.Err()
}

// signal wakes whoever waits, or next waits, on a channel of capacity 1.
func signal(c chan struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}
