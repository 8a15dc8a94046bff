package topology

import (
	"context"
	"errors"
	"io"
	"time"
)

// A Spout produces tuples. It may also be an [Opener], an [Acker], a [Failer] or
// an [Abandoner], and an [io.Closer]. One goroutine calls all of its methods.
//
// The host replays the failed tuples of a spout that is no Failer, and
// dead-letters those that keep failing. It tracks them even with 0 ackers.
type Spout interface {
	// Next emits any number of tuples. It may wait for its source until ctx ends,
	// which asks it to stop, but acks and fails wait for it to return. After a
	// call that emits nothing, the next one is delayed a little.
	//
	// io.EOF ends the spout. Any other error also makes the run drain and fail.
	Next(ctx context.Context, out Emitter) error
}

// An Acker is a [Spout] that hears when a tuple with a [Message.ID] has been
// processed in full, or saved as a dead letter. An error is as one from Next.
type Acker interface {
	Ack(id any) error
}

// A Failer is a [Spout] that replays failed tuples itself, or lets them go.
type Failer interface {
	Fail(id any, out Emitter) error
}

// An Abandoner is a [Spout] that must not move past a tuple that would be gone
// for good. It hears when the host has given up on one and had nowhere to save it.
type Abandoner interface {
	Abandon(id any, cause error) error
}

// SpoutOf returns a component that makes a Spout for each task.
func SpoutOf[S Spout](factory func() S) Component {
	return spoutFactory(func() Spout { return factory() })
}

// SpoutFunc is a [Spout] without state of its own, and a [Component]. All of its
// tasks call the same function.
type SpoutFunc func(ctx context.Context, out Emitter) error

// Next calls f.
func (f SpoutFunc) Next(ctx context.Context, out Emitter) error { return f(ctx, out) }

// Run implements [Component].
func (f SpoutFunc) Run(ctx context.Context, task Task) error {
	return SpoutOf(func() SpoutFunc { return f }).Run(ctx, task)
}

type spoutFactory func() Spout

func (factory spoutFactory) Run(ctx context.Context, task Task) error {
	if !task.Info().IsSpout {
		return ErrWrongKind
	}
	return live(ctx, task, factory, func(spout Spout, out Emitter) error {
		loop := spoutLoop{spout: spout, out: out}
		loop.acker, _ = spout.(Acker)
		loop.failer, _ = spout.(Failer)
		loop.abandoner, _ = spout.(Abandoner)
		task.Ready(Traits{Replay: loop.failer == nil, Durable: loop.abandoner != nil})
		return loop.run(ctx)
	})
}

type spoutLoop struct {
	spout     Spout
	acker     Acker
	failer    Failer
	abandoner Abandoner
	out       Emitter
	finished  bool
}

func (l *spoutLoop) run(ctx context.Context) error {
	stopping := l.out.task.Info().Stopping
	for {
		turn, err := l.out.task.Turn(ctx)
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		for _, result := range turn.Results {
			l.finishOn(l.hear(result))
		}
		switch {
		case l.finished:
		case turn.Room > 0:
			l.next(stopping, int64(turn.Room))
		case stopping.Err() != nil:
			l.finishOn(io.EOF)
		}
	}
}

// next calls Next for as long as it emits and has room, but so briefly that
// results are not kept waiting.
func (l *spoutLoop) next(ctx context.Context, room int64) {
	sent, began := l.out.sent.Load(), time.Now()
	for goal := sent + room; ; {
		l.finishOn(l.spout.Next(ctx, l.out))
		before := sent
		if sent = l.out.sent.Load(); l.finished || sent == before || sent >= goal || time.Since(began) > time.Millisecond {
			return
		}
	}
}

func (l *spoutLoop) hear(r Result) error {
	switch {
	case r.Err == nil && l.acker != nil:
		return l.acker.Ack(r.ID)
	case r.Err != nil && l.failer != nil:
		return l.failer.Fail(r.ID, l.out)
	case r.Err != nil && l.abandoner != nil:
		return l.abandoner.Abandon(r.ID, r.Err)
	}
	return nil
}

// finishOn ends the spout's input if err is not nil. Being told to stop is no failure.
func (l *spoutLoop) finishOn(err error) {
	if err == nil {
		return
	}
	stopped := l.out.task.Info().Stopping.Err() != nil && errors.Is(err, context.Canceled)
	if stopped || err == io.EOF || errors.Is(err, ErrStopped) { //nolint:errorlint // A wrapped EOF is a source that broke off.
		err = nil
	}
	l.finished = true
	l.out.task.Finish(err)
}
