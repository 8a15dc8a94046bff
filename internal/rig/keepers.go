package rig

import (
	"context"
	"fmt"
	"log/slog"
	"strings"
)

// shownLogs is how many lines of a topology's log serve as evidence.
const shownLogs = 12

// take returns the outcome so far, and starts another.
func (w *Whole) take(err error) (Outcome, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	outcome := w.outcome
	outcome.Output, outcome.Evidence.Log = w.output.String(), strings.Join(w.log, "\n")
	w.outcome, w.emitted = Outcome{}, 0
	w.output.Reset()
	if err != nil {
		err = fmt.Errorf("%w%s", err, Evidence{Log: outcome.Evidence.Log})
	}
	return outcome, err
}

type outputKeeper struct{ w *Whole }

func (k outputKeeper) Write(p []byte) (int, error) {
	k.w.update(func() { k.w.output.Write(p) })
	return len(p), nil
}

// A logKeeper keeps the messages of a topology's log. It leaves out what the
// host adds to each, such as the task.
type logKeeper struct{ w *Whole }

func (k logKeeper) Enabled(context.Context, slog.Level) bool { return true }
func (k logKeeper) WithAttrs([]slog.Attr) slog.Handler       { return k }
func (k logKeeper) WithGroup(string) slog.Handler            { return k }

func (k logKeeper) Handle(_ context.Context, r slog.Record) error {
	line := r.Message
	for attr := range r.Attrs {
		line += " " + attr.String()
	}
	k.w.update(func() {
		k.w.outcome.Logs = append(k.w.outcome.Logs, line)
		k.w.log = append(k.w.log[max(len(k.w.log)+1-shownLogs, 0):], line)
	})
	return nil
}
