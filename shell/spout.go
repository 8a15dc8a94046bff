package shell

import (
	"bytes"
	"context"
	"errors"
	"io"
	"strings"
	"sync/atomic"
	"time"

	"github.com/stormhost/stormhost/multilang"
	"github.com/stormhost/stormhost/topology"
)

// syncTime is how long the host waits for a sync that some adapters never send,
// and at a stop for a spout that has never come out of next.
const syncTime = time.Second

// A spout is a session's part for a child that is asked for tuples.
type spout struct {
	*session
	syncs     chan struct{}
	ticker    *time.Ticker
	frames    []byte
	ids       []multilang.Value
	answers   map[multilang.Command]bool // whether the child syncs after a command, if known
	open      multilang.Command          // the command that was sent last
	justErred atomic.Bool
}

func newSpout(s *session) *spout {
	return &spout{session: s, syncs: make(chan struct{}, 16), answers: map[multilang.Command]bool{}}
}

const waitStep = 50 * time.Millisecond

func (s *spout) drive(ctx context.Context) error {
	s.ticker = time.NewTicker(waitStep)
	defer s.ticker.Stop()
	activate := s.cmd.Activate != Off && !s.memo.noActivate
	for active := false; ; {
		s.ticker.Stop()
		turn, err := s.task.Turn(ctx)
		s.ticker.Reset(waitStep)
		if errors.Is(err, io.EOF) && active && (s.answers[multilang.Activate] || s.cmd.Activate == On) {
			_ = s.command(ctx, multilang.Input{Command: multilang.Deactivate})
			s.closing.Store(true) // Even if it has died of that, its work is done.
		}
		if err != nil {
			return err
		}
		if activate && !active && turn.Room > 0 {
			active, err = true, s.command(ctx, multilang.Input{Command: multilang.Activate})
			s.memo.answersActivate = s.memo.answersActivate || s.answers[multilang.Activate]
		}
		if err == nil {
			err = s.play(ctx, turn)
		}
		if s.info.Stopping.Err() != nil {
			s.task.Finish(nil)
		}
		if err != nil {
			return err
		}
	}
}

// play passes on a turn's results, and then asks for tuples.
func (s *spout) play(ctx context.Context, turn topology.Turn) error {
	for results := turn.Results; len(results) > 0; {
		in, n := multilang.Input{Command: multilang.Ack, ID: results[0].ID.(multilang.Value)}, 1
		if results[0].Err != nil {
			in.Command = multilang.Fail
		} else if s.extension != nil {
			s.ids = s.ids[:0]
			for n = 0; n < len(results) && results[n].Err == nil; n++ {
				s.ids = append(s.ids, results[n].ID.(multilang.Value))
			}
			in.IDs = s.ids
		}
		if err := s.command(ctx, in); err != nil {
			return err
		}
		results = results[n:]
	}
	if turn.Room == 0 || isClosed(s.info.Stopping.Done()) {
		return nil
	}
	next := multilang.Input{Command: multilang.Next}
	if s.extension != nil {
		next.Count = turn.Room
	}
	return s.command(ctx, next)
}

// command sends one, and waits for its sync if the child is one that sends it.
func (s *spout) command(ctx context.Context, in multilang.Input) error {
	for len(s.syncs) > 0 { // One that was given up on has come after all.
		<-s.syncs
		for command, answers := range s.answers {
			if !answers {
				delete(s.answers, command)
			}
		}
	}
	s.frames, s.open = in.Append(s.frames[:0]), in.Command
	s.wire.write(s.frames)
	answers, known := s.answers[in.Command]
	if known && !answers {
		return nil
	}
	optional := !known && in.Command != multilang.Next && s.extension == nil
	var unanswered, stopped, heldBack time.Duration
	for heldUp := s.reading.watch(); ; {
		select {
		case <-s.syncs:
			if !known {
				s.answers[in.Command] = true
			}
			return nil
		case <-ctx.Done():
			return ctx.Err()
		case <-s.ticker.C:
		}
		free, started := !heldUp(), s.hasStarted()
		if _, unread := s.wire.progress(); optional && started && free && unread == 0 {
			unanswered += waitStep
		}
		if s.info.Stopping.Err() != nil && (in.Command == multilang.Next && (free || !known) || !started) {
			stopped += waitStep
		} else if s.info.Stopping.Err() != nil && in.Command == multilang.Next {
			heldBack += waitStep
		}
		switch {
		case unanswered >= syncTime:
			s.answers[in.Command] = false
			return nil
		case stopped >= s.info.Grace || (stopped >= syncTime && !known):
			return errStuck
		case s.info.CleanupLimit > 0 && heldBack > s.info.CleanupLimit/4: // The rest of the drain needs its time.
			return errStuck
		}
	}
}

func (s *spout) ahead() int64 { return 0 }

func (s *spout) handle(m *multilang.Message) (known bool, err error) {
	switch m.Command {
	case multilang.Emit:
		s.start()
		s.doubt.lift()
		s.justErred.Store(false)
		if s.reading.emission.ID = nil; m.ID != nil {
			s.reading.emission.ID = multilang.Value(bytes.Clone(m.ID))
		}
		return true, s.emit(m)
	case multilang.Sync:
		s.start()
		if !s.justErred.Swap(false) {
			s.doubt.lift()
		}
		select {
		case s.syncs <- struct{}{}:
		default:
		}
		return true, nil
	case multilang.Finish:
		s.task.Finish(nil)
		return true, nil
	case multilang.Error:
		// Ruby's adapter reports a call of exit, with "exit" as its message.
		exit := strings.Contains(m.Text, "SystemExit") || strings.HasPrefix(m.Text, "Exception in spout: exit - ")
		s.justErred.Store(!exit)
		return exit, nil
	}
	return false, nil
}

func (s *spout) judge(c *topology.Crash) error {
	switch {
	case s.process.State().Success() && !s.justErred.Load():
		if c.Trace != "" {
			s.log.print(levels[multilang.LevelError], c.Trace)
		}
		return nil
	case c.Phase == topology.Running && s.open == multilang.Activate && s.cmd.Activate == Auto &&
		s.extension == nil && !s.memo.answersActivate && !s.killed():
		s.memo.noActivate, c.Blameless = true, true
		c.Cause = "died of activate (" + c.Cause + "), so it gets none; activate: false saves this restart"
	}
	return c
}
