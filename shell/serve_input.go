package shell

import (
	"bytes"
	"context"
	"errors"
	"io"
	"sync"

	"github.com/stormhost/stormhost/multilang"
)

// A guestInput reads a host's frames for a served component. It reads ahead by
// one batch, and further only to find task ids that an emit waits for.
type guestInput struct {
	stopping context.Context
	stop     context.CancelFunc
	reader   *multilang.Reader
	once     sync.Once
	parsed   []multilang.Input // belongs to the reading goroutine

	mu      sync.Mutex
	changed sync.Cond
	queue   []multilang.Input
	askers  []chan []int
	ended   bool
	err     error
}

func newGuestInput(stopping context.Context, stop context.CancelFunc, src io.Reader) *guestInput {
	in := &guestInput{stopping: stopping, stop: stop}
	in.changed.L = &in.mu
	in.reader = multilang.NewReader(readFunc(func(b []byte) (int, error) {
		if !in.publish() {
			return 0, io.EOF
		}
		return src.Read(b)
	}))
	context.AfterFunc(stopping, func() { in.end(nil) })
	return in
}

// first returns the handshake.
func (in *guestInput) first() (frame []byte, err error) {
	type result struct {
		frame []byte
		err   error
	}
	read := make(chan result, 1)
	go func() {
		frame, err := in.reader.Frame()
		read <- result{frame, err}
	}()
	select {
	case r := <-read:
		return r.frame, r.err
	case <-in.stopping.Done():
		return nil, in.stopping.Err()
	}
}

// start begins to read. Until then, what is in the pipe tells the host that the
// component is still starting.
func (in *guestInput) start() {
	in.once.Do(func() {
		go func() {
			err := in.read()
			in.publish()
			in.end(err)
			in.stop()
		}()
	})
}

func (in *guestInput) read() error {
	var input multilang.Input
	for {
		frame, err := in.reader.Frame()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if input.IDs = nil; err == nil {
			err = input.Parse(bytes.Clone(frame))
		}
		switch {
		case err != nil:
			return err
		case input.Command != "" || input.Tuple != nil:
			in.parsed = append(in.parsed, input)
		default:
			in.answer(input.TaskIDs)
		}
	}
}

// publish hands over what has been parsed, and waits until more is wanted.
func (in *guestInput) publish() (more bool) {
	in.mu.Lock()
	defer in.mu.Unlock()
	for len(in.queue) > 0 && len(in.askers) == 0 && !in.ended {
		in.changed.Wait()
	}
	in.queue = append(in.queue, in.parsed...)
	clear(in.parsed)
	in.parsed = in.parsed[:0]
	in.changed.Broadcast()
	return !in.ended
}

// take swaps the queued inputs for an empty slice. It returns none at the end.
func (in *guestInput) take(spare []multilang.Input) []multilang.Input {
	in.mu.Lock()
	defer in.mu.Unlock()
	for len(in.queue) == 0 && !in.ended {
		in.changed.Wait()
	}
	clear(spare)
	spare, in.queue = in.queue, spare[:0]
	in.changed.Broadcast()
	return spare
}

// expect queues a channel for the next task ids. It is closed if none will come.
func (in *guestInput) expect(reply chan []int) {
	in.start()
	in.mu.Lock()
	defer in.mu.Unlock()
	if in.ended {
		close(reply)
		return
	}
	in.askers = append(in.askers, reply)
	in.changed.Broadcast()
}

func (in *guestInput) answer(tasks []int) {
	in.mu.Lock()
	defer in.mu.Unlock()
	if len(in.askers) > 0 {
		in.askers[0] <- tasks
		in.askers = in.askers[1:]
	}
}

func (in *guestInput) end(err error) {
	in.mu.Lock()
	defer in.mu.Unlock()
	for _, reply := range in.askers {
		close(reply)
	}
	in.askers, in.ended, in.err = nil, true, errors.Join(in.err, err)
	in.changed.Broadcast()
}

func (in *guestInput) failure() error {
	in.mu.Lock()
	defer in.mu.Unlock()
	return in.err
}
