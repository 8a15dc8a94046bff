package topology

import (
	"context"
	"fmt"
	"io"
	"runtime/debug"
)

// An Opener is a [Spout] or [Bolt] that prepares itself before its first tuple.
// The context lasts until the task ends or the run is killed. An error at the
// first start ends the run.
//
// A Spout or Bolt may also be an [io.Closer]. Close is called once Open has
// succeeded, however the task ends, and may emit. An error from it fails the run.
type Opener interface {
	Open(ctx context.Context, info *Info, out Emitter) error
}

// live makes a Go spout or bolt and takes it from Open through work to Close.
// A panic on the way is a crash.
func live[T any](ctx context.Context, task Task, factory func() T, work func(T, Emitter) error) error {
	var instance T
	out := Emitter{link: &link{task: task}}
	err := guard(Starting, func() error {
		instance = factory()
		if opener, ok := any(instance).(Opener); ok {
			return asCrash(Starting, opener.Open(ctx, task.Info(), out))
		}
		return nil
	})
	if err != nil {
		return err
	}
	task.Alive()
	err = guard(Running, func() error { return work(instance, out) })
	if closer, ok := any(instance).(io.Closer); ok {
		if closeErr := guard(Closing, func() error { return asCrash(Closing, closer.Close()) }); err == nil {
			return closeErr
		}
	}
	return err
}

func asCrash(phase Phase, err error) error {
	if err == nil || IsFatal(err) {
		return err
	}
	return &Crash{Phase: phase, Cause: err.Error(), Err: err}
}

func guard(phase Phase, f func() error) (err error) {
	defer func() {
		if value := recover(); value != nil {
			cause, _ := value.(error)
			err = &Crash{Phase: phase, Cause: fmt.Sprint("panic: ", value), Trace: string(debug.Stack()), Err: cause}
		}
	}()
	return f()
}
