package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"
	"time"
)

// echo is the time within which a second signal is a copy of the first, as when
// timeout(1) signals both a process and its group.
const echo = 20 * time.Millisecond

// onSignals returns a context that the first SIGINT, SIGTERM or SIGHUP ends. A
// second one calls kill.
func onSignals(parent context.Context, kill func()) (ctx context.Context, release func()) {
	// With a handler, a write to a closed stdout is an error instead of sudden death.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	signals := make(chan os.Signal, 2)
	signal.Notify(signals, syscall.SIGINT, syscall.SIGTERM)
	if !signal.Ignored(syscall.SIGHUP) {
		signal.Notify(signals, syscall.SIGHUP)
	}
	ctx, stop := context.WithCancel(parent)
	go func() {
		var first time.Time
		for range signals {
			if first.IsZero() {
				first = time.Now()
				stop()
			} else if time.Since(first) > echo {
				kill()
			}
		}
	}()
	return ctx, func() {
		signal.Stop(signals)
		close(signals)
		stop()
	}
}
