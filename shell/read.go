package shell

import (
	"errors"
	"fmt"
	"io"
	"log/slog"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/stormhost/stormhost/internal/text"
	"github.com/stormhost/stormhost/multilang"
	"github.com/stormhost/stormhost/topology"
)

// maxUnreadReplies bounds the task ids kept for a child that never reads them.
const maxUnreadReplies = 16 << 20

// deepBacklog is how far ahead of a bolt the host must be to keep it waiting a little.
const deepBacklog = 64

// reading is the state of a session's reader.
type reading struct {
	emission    topology.Emission
	replies     []byte // task ids not yet written
	asked       int    // how many those are
	pacer       pacer
	deaf        bool // replies are being dropped
	flushesEach bool // it is not one of our adapters, which batch
	strayErr    error
	trace       func([]byte)
	// turns is odd while the reader waits for the child, and even while it works.
	turns atomic.Int64
}

// watch returns a function that reports whether the reader has been stuck on the
// host's side since that function was last called.
func (r *reading) watch() func() bool {
	last := r.turns.Load()
	return func() bool {
		before := last
		last = r.turns.Load()
		return last == before && last%2 == 0
	}
}

// read handles the child's messages until its stdout ends, which gives nil.
func (s *session) read() error {
	s.reading.pacer.out = &s.process.stdout
	defer s.reading.pacer.stop()
	reader := multilang.NewReader(readFunc(s.fill))
	reader.Stray = s.showStray
	for m := new(multilang.Message); ; {
		err := reader.ReadMessage(m)
		if s.reading.strayErr != nil {
			return s.reading.strayErr
		}
		if err == nil {
			err = s.dispatch(m)
		}
		if err != nil {
			if errors.Is(err, io.EOF) {
				return nil
			}
			return err
		}
	}
}

type readFunc func([]byte) (int, error)

func (f readFunc) Read(b []byte) (int, error) { return f(b) }

// fill sends on what the frames so far have led to, and then reads more.
func (s *session) fill(b []byte) (int, error) {
	r := &s.reading
	replies, ahead := r.asked, s.part.ahead()
	if replies > 0 {
		s.reply()
	} else if ahead <= 0 {
		s.task.Flush()
	}
	r.turns.Add(1)
	n, err := r.pacer.read(b, replies, ahead >= deepBacklog && r.flushesEach)
	r.turns.Add(1)
	if r.trace != nil {
		r.trace(b[:n])
	}
	return n, err
}

func (s *session) reply() {
	r := &s.reading
	if !r.deaf && s.wire.waiting() > maxUnreadReplies+multilang.MaxFrameSize*min(1, len(s.info.Sources)) {
		r.deaf = true
		s.log.print(slog.LevelWarn, `it asks for task ids and never reads them, so it gets no more; emit with "need_task_ids": false`)
	}
	if !r.deaf {
		s.wire.write(r.replies)
	}
	r.replies, r.asked = r.replies[:0], 0
}

func (r *reading) answer(tasks []int) {
	r.replies = multilang.AppendTaskIDs(r.replies, tasks)
	r.asked++
}

func (s *session) dispatch(m *multilang.Message) error {
	if m.Command == "" {
		s.welcome(m)
		return nil
	}
	if !s.started.Load() && !isClosed(s.greeted) {
		if err := s.task.Fault("early", fmt.Sprintf("sent %q before its pid", m.Command)); err != nil {
			return err
		}
	}
	if known, err := s.part.handle(m); known {
		return err
	}
	if s.started.Load() {
		s.task.Alive()
	}
	switch m.Command {
	case multilang.Log:
		if s.extension == nil && strings.HasPrefix(m.Text, "Traceback (most recent call last)") {
			m.Command = multilang.Error // Adapters from before the error command log their death.
			return s.dispatch(m)
		}
		if s.closing.Load() && strings.HasSuffix(m.Text, "parent Storm process went away.") {
			m.Level = multilang.LevelDebug // It is how pystorm takes the end of its input.
		}
		s.log.print(levels[m.Level], m.Text)
		if s.extension == nil && m.Level == multilang.LevelError {
			return s.buryDroppedEmit(m.Text)
		}
	case multilang.Error:
		s.noteError(m.Text, doubtTime)
	case multilang.Metrics:
		if value, err := strconv.ParseFloat(string(m.Params), 64); err == nil {
			s.task.Metric(m.Name, value)
		} else if m.Params == nil {
			s.task.Metric(m.Name, 1)
		}
	case multilang.Output:
		defer s.task.Pause()()
		if _, err := io.WriteString(s.info.Stdout, m.Text); err != nil {
			return topology.Fatal(fmt.Errorf("writing what it printed: %w", err))
		}
	case multilang.Closed:
		if !isClosed(s.cleanedUp) {
			s.doubt.lift()
			close(s.cleanedUp)
		}
	default:
		if s.info.IsSpout { // Storm ignores one from a bolt.
			return s.task.Fault("command", fmt.Sprintf("sent the command %q, which is not one of a spout's", text.Clip(string(m.Command), 50)))
		}
	}
	return nil
}

func (s *session) welcome(m *multilang.Message) {
	if isClosed(s.greeted) {
		return
	}
	s.extension, s.reading.flushesEach = m.Extension, m.Extension == nil
	s.reading.pacer.pid = m.Pid
	s.wire.mu.Lock()
	s.wire.careful = m.Extension == nil
	s.wire.mu.Unlock()
	s.ready()
	close(s.greeted)
}

func (s *session) ready() {
	s.task.Ready(topology.Traits{
		Pid: s.process.Pid, Cleanup: s.hasCleanup(), Buffers: s.extension != nil,
		NoHeartbeats: s.cmd.Heartbeats == Off || s.memo.noHeartbeats,
	})
}

func (s *session) hasCleanup() bool { return s.extension != nil && s.extension.Cleanup }

// emit routes m, whose anchors or id are already in the emission.
func (s *session) emit(m *multilang.Message) error {
	e := &s.reading.emission
	e.Stream, e.Values, e.Len, e.Task, e.WantReceivers = m.Stream, m.Tuple, m.Len, m.Task, m.WantsTaskIDs()
	e.Receivers = e.Receivers[:0]
	err := s.task.Emit(e)
	if e.WantReceivers {
		s.reading.answer(e.Receivers)
	}
	if err != nil && errors.Is(err, topology.ErrStopped) {
		return nil
	}
	return err
}

// buryDroppedEmit makes a dead letter of an emit that pystorm could not encode.
// pystorm only logs one, and goes on to ack its anchors.
func (s *session) buryDroppedEmit(logged string) error {
	_, dropped, found := strings.Cut(logged, "Failed to send message: {'command': 'emit', ")
	if !found {
		return nil
	}
	dropped, traceback, _ := strings.Cut(dropped, "\nTraceback ")
	values, _ := multilang.Encode([]string{"{" + dropped})
	err := s.task.Emit(&topology.Emission{Values: values, Len: 1, Unsendable: errors.New(summary("Traceback " + traceback))})
	if errors.Is(err, topology.ErrStopped) {
		return nil
	}
	return err
}

// noteError shows an error once the child has survived it. If it dies instead,
// the report of the crash has it. Stock adapters report the end of their input.
func (s *session) noteError(message string, patience time.Duration) {
	s.doubt.raise(message, patience, func() {
		if s.closing.Load() && s.extension == nil {
			s.log.print(slog.LevelDebug, message)
			return
		}
		s.task.Error(message)
		s.log.print(slog.LevelError, strings.TrimRight(message, "\n"))
	})
}

func (s *session) showStderr(line string) { s.log.print(slog.LevelInfo, line) }

func (s *session) showStray(printed []byte) {
	if !s.closing.Load() && s.reading.strayErr == nil {
		shown := text.Clip(strings.TrimSpace(string(printed[:min(len(printed), 4096)])), 100)
		s.reading.strayErr = s.task.Fault("print", fmt.Sprintf("printed %q to stdout, which carries the protocol", shown))
	}
	for line := range strings.Lines(string(printed)) {
		if line = strings.TrimRight(line, "\r\n"); line != "" {
			s.log.print(slog.LevelInfo, line)
		}
	}
}
