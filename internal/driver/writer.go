package driver

import (
	"runtime"
	"sync"
	"sync/atomic"
	"time"
)

// A chunk is one write to the child's stdin, or the closing of it.
type chunk struct {
	data   []byte
	drip   bool
	closes bool
}

// A writer feeds the child's stdin from a queue, so that a child that does not
// read cannot block the driver.
type writer struct {
	child   child
	written atomic.Int64
	stopped atomic.Bool

	mu      sync.Mutex
	changed sync.Cond
	queue   []chunk
	held    bool
}

func startWriter(c child) *writer {
	w := &writer{child: c}
	w.changed.L = &w.mu
	go w.run()
	return w
}

func (w *writer) change(f func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	f()
	w.changed.Signal()
}

func (w *writer) push(c chunk) {
	w.change(func() {
		if last := len(w.queue) - 1; w.held && last >= 0 {
			w.queue[last].data = append(w.queue[last].data, c.data...)
		} else {
			w.queue = append(w.queue, c)
		}
	})
}

// hold, while true, joins what is pushed into one chunk.
func (w *writer) hold(held bool) { w.change(func() { w.held = held }) }

func (w *writer) stop() { w.change(func() { w.stopped.Store(true) }) }

func (w *writer) pop() (chunk, bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for !w.stopped.Load() {
		if len(w.queue) > 0 && !w.held {
			c := w.queue[0]
			w.queue = w.queue[1:]
			return c, true
		}
		w.changed.Wait()
	}
	return chunk{}, false
}

// run ends quietly on an error: the wait in progress reports the child's exit.
func (w *writer) run() {
	for {
		c, ok := w.pop()
		if !ok || !w.write(c) {
			return
		}
		if c.closes {
			w.child.closeStdin()
			return
		}
	}
}

// write goes in pieces that show its progress, and fit a pipe at once.
func (w *writer) write(c chunk) bool {
	size := 4096
	if c.drip {
		size = 1
	}
	for rest := c.data; len(rest) > 0; {
		n, err := w.child.Write(rest[:min(size, len(rest))])
		if err != nil {
			return false
		}
		w.written.Add(int64(n))
		rest = rest[n:]
		if c.drip {
			w.awaitRead()
		}
	}
	return true
}

// awaitRead polls, since nothing signals an empty pipe. It spins at first: a
// child usually reads far sooner than a timer can fire.
func (w *writer) awaitRead() {
	for began := time.Now(); !w.stopped.Load() && w.child.Unread() > 0; runtime.Gosched() {
		if time.Since(began) > pollPeriod/4 {
			<-time.After(pollPeriod)
		}
	}
}
