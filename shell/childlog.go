package shell

import (
	"bytes"
	"context"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"github.com/stormhost/stormhost/internal/text"
)

// Limits on the lines that one child adds to the log. The rest are counted.
const (
	logBurst     = 2000
	logRate      = 500     // a second
	closingLines = 100_000 // more, once it is closing, since those may be results
	logBytes     = 16 << 10
)

// levels are slog's for the protocol's, from trace to error.
var levels = [...]slog.Level{slog.LevelDebug - 4, slog.LevelDebug, slog.LevelInfo, slog.LevelWarn, slog.LevelError}

// A childLog passes on what a child says, and summarises a flood.
type childLog struct {
	log *slog.Logger

	mu       sync.Mutex
	limiter  *rate.Limiter
	extra    int // lines allowed beyond the limiter's
	skipped  int
	last     string
	summedAt time.Time
}

func newChildLog(log *slog.Logger) *childLog {
	return &childLog{log: log, limiter: rate.NewLimiter(logRate, logBurst)}
}

func (l *childLog) print(level slog.Level, message string) {
	if !l.log.Enabled(context.Background(), level) {
		return
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	now := time.Now()
	if l.skipped > 0 && now.Sub(l.summedAt) >= time.Second {
		l.sumUp(now)
	}
	switch {
	case l.extra > 0:
		l.extra--
	case l.skipped > 0 || !l.limiter.AllowN(now, 1):
		if l.skipped++; l.skipped == 1 {
			l.summedAt = now
		}
		l.last = message
		return
	}
	l.log.Log(context.Background(), level, text.Clip(message, logBytes))
}

func (l *childLog) sumUp(now time.Time) {
	l.log.Warn(fmt.Sprintf("skipped %s of a flood; the last was: %s", text.Count(l.skipped, "log line"), text.Clip(l.last, 200)))
	l.skipped, l.summedAt = 0, now
}

// flush sums up any flood, and lets some more lines through regardless.
func (l *childLog) flush(extra int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.extra = extra; l.skipped > 0 {
		l.sumUp(time.Now())
	}
}

// tracer returns a function that logs the frames of a stream as its bytes go by.
func (l *childLog) tracer(direction string) func([]byte) {
	var partial []byte
	return func(b []byte) {
		for line := range bytes.Lines(b) {
			if len(partial) < logBytes {
				partial = append(partial, line...)
			}
			if line[len(line)-1] != '\n' {
				continue
			}
			if shown := string(bytes.TrimSpace(partial)); shown != "" && shown != "end" {
				l.log.Info(direction + " " + text.Clip(shown, logBytes))
			}
			partial = partial[:0]
		}
	}
}
