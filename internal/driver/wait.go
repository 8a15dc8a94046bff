package driver

import (
	"errors"
	"io"
	"time"
)

const (
	// exitGap is how long to expect an exit once stdout has closed, or a
	// spout has given up.
	exitGap = time.Second
	// pollPeriod paces the watch on what sends no event, such as a pipe's level.
	pollPeriod = time.Millisecond
)

// Await handles the component's frames until done, which is asked first and after
// each frame. what completes the phrase "waiting for".
func (d *Driver) Await(what string, done func() bool) error {
	return d.AwaitWithin(d.Timeout, what, done)
}

// AwaitWithin is [Driver.Await] with a limit of its own.
func (d *Driver) AwaitWithin(limit time.Duration, what string, done func() bool) error {
	return d.wait(what, limit, limit, nil, done)
}

// Poll is [Driver.AwaitWithin] for a condition that no frame announces.
func (d *Driver) Poll(limit time.Duration, what string, done func() bool) error {
	ticker := time.NewTicker(pollPeriod)
	defer ticker.Stop()
	return d.wait(what, limit, limit, ticker.C, done)
}

// Stall reads nothing until the child has taken no input for the given time, so
// that its stdout fills up as it does under a busy host.
func (d *Driver) Stall(quiet time.Duration) {
	ticker := time.NewTicker(quiet)
	defer ticker.Stop()
	deadline := time.Now().Add(d.Timeout)
	for last := int64(-1); d.ctx.Err() == nil && time.Now().Before(deadline); <-ticker.C {
		taken := d.in.written.Load() - int64(d.child.Unread())
		if taken == last {
			return
		}
		last = taken
	}
}

// wait has the time left of a limit.
func (d *Driver) wait(what string, limit, left time.Duration, poll <-chan time.Time, done func() bool) error {
	deadline := time.NewTimer(left)
	defer deadline.Stop()
	for !done() {
		select {
		case frame, ok := <-d.out.frames:
			if !ok {
				return d.ended(what)
			}
			if err := d.receive(frame); err != nil {
				return d.failure(what, err, err.Error())
			}
		case <-deadline.C:
			return d.failure(what, ErrTimeout, "timed out after "+limit.String())
		case <-poll:
		case <-d.ctx.Done():
			return d.failure(what, d.ctx.Err(), "interrupted")
		}
	}
	return nil
}

func (d *Driver) receive(frame Frame) error {
	d.note(frame)
	if frame.Message != nil {
		d.hear(frame.Message)
	}
	if frame.Err != nil {
		return frame.Err
	}
	return d.record.check()
}

// ended explains the end of the child's stdout.
func (d *Driver) ended(what string) error {
	if err := d.out.err; !errors.Is(err, io.EOF) {
		return d.failure(what, err, err.Error())
	}
	select {
	case <-d.child.Exited():
		return d.failure(what, ErrExited, d.child.exit())
	case <-time.After(exitGap):
		return d.failure(what, ErrExited, "it closed its stdout")
	}
}

// awaitSurvival gives a spout that may be exiting the time to do so, since there is
// no frame that asks whether it lives. It reads nothing from one that does.
func (d *Driver) awaitSurvival(what string) error {
	select {
	case <-d.child.Exited():
		return d.Await(what, never)
	case <-time.After(min(exitGap, d.Timeout)):
		d.ledger.hardy = true
	case <-d.ctx.Done():
	}
	return nil
}

func never() bool { return false }

func (d *Driver) awaitExit(what string) error {
	deadline := time.After(d.Timeout)
	err := d.Await(what, never)
	if !errors.Is(err, ErrExited) {
		return err
	}
	select {
	case <-d.child.Exited():
	case <-deadline:
	case <-d.ctx.Done():
	}
	select {
	case <-d.child.Exited():
		return nil
	default:
		return d.failure(what, ErrTimeout, "timed out after "+d.Timeout.String())
	}
}
