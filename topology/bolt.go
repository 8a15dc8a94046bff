package topology

import (
	"context"
	"errors"
	"io"
)

// A Bolt processes tuples, one at a time, ticks included. It may also be an
// [Opener], a [Flusher] and an [io.Closer].
type Bolt interface {
	// Process acks its input by returning nil, and fails it by returning an error.
	// An error marked [Fatal] ends the run. A panic is a crash: the task gets a new
	// Bolt, and its unfinished tuples again.
	Process(in Tuple, out Emitter) error
}

// A Flusher is a [Bolt] that buffers its work. Flush is called after each batch
// of tuples, and their acks wait for it: if it returns an error, they fail.
// A batch is a single tuple when the bolt is keeping up.
type Flusher interface {
	Flush(out Emitter) error
}

// ErrHold is what Process returns to leave the input unfinished. The bolt passes it
// to [Emitter.Ack] or [Emitter.Fail] later, within the message timeout.
var ErrHold = errors.New("the bolt holds the tuple")

// BoltOf returns a component that makes a Bolt for each task.
func BoltOf[B Bolt](factory func() B) Component {
	return boltFactory(func() Bolt { return factory() })
}

// Func is a [Bolt] without state of its own, and a [Component]. All of its
// tasks call the same function.
type Func func(in Tuple, out Emitter) error

// Process calls f.
func (f Func) Process(in Tuple, out Emitter) error { return f(in, out) }

// Run implements [Component].
func (f Func) Run(ctx context.Context, task Task) error {
	return BoltOf(func() Func { return f }).Run(ctx, task)
}

type boltFactory func() Bolt

func (factory boltFactory) Run(ctx context.Context, task Task) error {
	if task.Info().IsSpout {
		return ErrWrongKind
	}
	return live(ctx, task, factory, func(bolt Bolt, out Emitter) error {
		_, closes := bolt.(io.Closer)
		task.Ready(Traits{Cleanup: closes})
		loop := boltLoop{bolt: bolt, out: out}
		loop.flusher, _ = bolt.(Flusher)
		return loop.run(ctx)
	})
}

type boltLoop struct {
	bolt      Bolt
	flusher   Flusher
	out       Emitter
	unflushed []TupleID
}

func (l *boltLoop) run(ctx context.Context) error {
	task := l.out.task
	var batch []Tuple
	for {
		var err error
		if batch, err = task.Receive(ctx, batch[:0]); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		for _, in := range batch {
			if err := l.process(in); err != nil {
				return err
			}
		}
		if err := l.flush(); err != nil {
			return err
		}
		task.Passed(batch[len(batch)-1].ID, false)
		task.Flush()
		clear(batch)
	}
}

func (l *boltLoop) process(in Tuple) error {
	err := l.bolt.Process(in, Emitter{link: l.out.link, input: in.ID})
	switch {
	case err != nil && IsFatal(err):
		return err
	case l.out.settled.Load() == int64(in.ID):
	case err == nil && l.flusher != nil:
		l.unflushed = append(l.unflushed, in.ID)
	case err == nil || !errors.Is(err, ErrHold):
		return l.finish(in.ID, err)
	}
	l.out.task.Alive()
	return nil
}

func (l *boltLoop) flush() error {
	if l.flusher == nil {
		return nil
	}
	outcome := l.flusher.Flush(l.out)
	if IsFatal(outcome) {
		return outcome
	}
	for _, id := range l.unflushed {
		if err := l.finish(id, outcome); err != nil {
			return err
		}
	}
	l.unflushed = l.unflushed[:0]
	return nil
}

func (l *boltLoop) finish(id TupleID, outcome error) error {
	if outcome == nil {
		return l.out.task.Ack(id)
	}
	return l.out.task.Fail(id, outcome)
}
