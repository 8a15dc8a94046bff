package driver

import (
	"errors"
	"fmt"

	"github.com/stormhost/stormhost/internal/text"
)

// The usual causes of an [Error]. The others are an unreadable frame, one past
// multilang's limits, and the end of the context.
var (
	ErrTimeout = errors.New("timed out")
	ErrExited  = errors.New("exited")
	ErrFlood   = fmt.Errorf("it floods the host, with over %d frames or %d MiB in one step", maxUntaken, maxUntakenBytes>>20)
)

// Floods reports whether that much in one step is an [ErrFlood].
func Floods(frames, bytes int) bool { return frames > maxUntaken || bytes > maxUntakenBytes }

// An Error is a wait that failed, with the evidence.
type Error struct {
	Waiting string // for what
	Cause   string // what happened instead
	Err     error

	Reported string  // the component's last error frame, if no ack has followed it
	Unframed string  // the end of its stdout, if no "end" line closes that
	Frames   []Frame // the last ones
	Stderr   string
}

func (d *Driver) failure(what string, err error, cause string) *Error {
	return &Error{
		Waiting: what, Cause: cause, Err: err,
		Reported: d.record.reported, Unframed: d.out.unframed(), Frames: d.Trace(), Stderr: d.Stderr(),
	}
}

// Summary returns the error's first line.
func (e *Error) Summary() string {
	return text.EscapeLine(fmt.Sprintf("waiting for %s: %s", e.Waiting, e.Cause))
}

// Error returns the summary and the evidence, fit for a terminal.
func (e *Error) Error() string {
	return e.Summary() + text.Rows([][2]string{
		{"error:", e.Reported}, {"frames:", Format(e.Frames)}, {"unframed:", e.Unframed}, {"stderr:", e.Stderr},
	})
}

func (e *Error) Unwrap() error { return e.Err }
