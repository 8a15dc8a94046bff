package shell

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"syscall"
	"time"

	"github.com/stormhost/stormhost/multilang"
	"github.com/stormhost/stormhost/topology"
)

// errStuck says that a spout has not come out of next, so only a signal reaches it.
var errStuck = errors.New("the spout stays inside next")

// probeTime is how long a child that has read a lone heartbeat may take to answer.
const probeTime = 2 * time.Second

// awaitRest returns once a bolt is through with its input. Its last ack does not
// show that: it may go on to emit, and would then find no task ids to read.
func (b *bolt) awaitRest(ctx context.Context) {
	b.mu.Lock()
	known := b.heartbeat.known
	b.mu.Unlock()
	// A child that may die of a heartbeat gets one only if there is reason to ask.
	mayEmit := len(b.info.Targets) > 0 && (b.emitsLate.Load() || !b.emitsEarly.Load())
	switch {
	case !b.hasStarted():
		b.probe(ctx, 0) // Closing now would hide an error in its initialisation.
	case !b.hasCleanup() && (known || mayEmit):
		half := b.info.CleanupLimit / 2
		b.probe(ctx, min(b.info.Conf.Seconds(topology.KeySubprocessTimeout, half), half))
	}
}

// probe sends a heartbeat alone, and waits for what comes of it. The limit is on
// the child's silence, and may be 0 for none.
func (b *bolt) probe(ctx context.Context, limit time.Duration) {
	b.mu.Lock()
	h := &b.heartbeat
	waiting, known := h.on, h.known
	if waiting {
		b.beat()
	}
	b.mu.Unlock()
	ticker := time.NewTicker(pollPeriod)
	defer ticker.Stop()
	var silent, ignored time.Duration
	for turns := b.reading.turns.Load(); waiting; {
		select {
		case <-ctx.Done():
			return
		case <-h.settled:
			b.mu.Lock()
			waiting, known = h.known && len(h.beats) > 0, h.known
			b.mu.Unlock()
			continue
		case <-ticker.C:
		}
		if now := b.reading.turns.Load(); limit > 0 && (now != turns || now%2 == 0) {
			turns, silent, ignored = now, 0, 0
		}
		if _, unread := b.wire.progress(); unread == 0 && !known {
			ignored += pollPeriod
		}
		switch silent += pollPeriod; {
		case ignored >= probeTime:
			b.stopHeartbeats("it ignores heartbeats")
			return
		case limit > 0 && silent >= limit:
			b.log.print(slog.LevelWarn, fmt.Sprintf("it has finished its tuples, and been silent for %s since; closing it", limit))
			return
		}
	}
}

// close ends a child whose task is over, for the given reason. Only a cleanup
// hook can fail: other adapters take the end of their input for an error.
func (s *session) close(reason error) error {
	stuck := errors.Is(reason, errStuck)
	if !stuck && !errors.Is(reason, io.EOF) {
		s.process.kill()
		<-s.silent
		s.doubt.confirm()
		return reason
	}
	s.doubt.lift()
	s.closing.Store(true)
	s.log.flush(closingLines)
	switch {
	case stuck:
		_ = s.process.Signal(syscall.SIGTERM)
	case s.extension != nil:
		s.send(multilang.Input{Command: multilang.Cleanup})
	}
	inTime := !s.hasCleanup() || s.wait(s.cleanedUp, s.info.CleanupLimit)
	_ = s.process.CloseStdin()
	s.bury(inTime)

	trace := s.doubt.confirm()
	switch {
	case topology.IsFatal(s.readErr):
		return s.readErr
	case !s.hasCleanup() || isClosed(s.cleanedUp) || (stuck && s.process.State().Success()):
		return nil
	}
	crash := s.crash(topology.Closing, trace)
	if !inTime {
		crash.Cause = "not finished after " + s.info.CleanupLimit.String()
	}
	return crash
}

// bury returns once the child is dead and all its frames are handled. If patient,
// it gives the child the grace period to exit, and reports whether it has.
func (s *session) bury(patient bool) (exited bool) {
	if patient && s.wait(s.process.Exited(), s.info.Grace) && (!isClosed(s.silent) || s.readErr == nil) {
		select { // It may have closed its stdout first.
		case <-s.process.Exited():
			exited = true
		case <-time.After(s.info.Grace):
		}
	}
	s.process.kill()
	<-s.silent
	return exited
}

// mourn accounts for a child that has died, was killed, or has broken its stdout.
func (s *session) mourn() error {
	exited := s.bury(true)
	trace := s.doubt.confirm()
	if topology.IsFatal(s.readErr) {
		return s.readErr
	}
	phase := topology.Starting
	if s.hasStarted() {
		phase = topology.Running
	}
	crash := s.crash(phase, trace)
	switch {
	case s.readErr != nil:
		crash.Cause, crash.Err, crash.Exit = s.readErr.Error(), s.readErr, ""
		return crash
	case !exited:
		crash.Cause, crash.Exit = "it closed its stdout", ""
		return crash
	case !isClosed(s.greeted):
		if crash.Cause == crash.Exit {
			crash.Cause = "it ended without answering the handshake"
			crash.Hint = "a script must call run() on its spout or bolt"
		}
		return crash
	}
	return s.part.judge(crash)
}
