package shell

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/stormhost/stormhost/multilang"
)

// A guestOutput gathers a served component's frames, for a millisecond at most.
type guestOutput struct {
	mu     sync.Mutex
	w      io.Writer
	frames []byte
	timer  *time.Timer
}

func newGuestOutput(w io.Writer) *guestOutput {
	o := &guestOutput{w: w}
	o.timer = time.AfterFunc(time.Hour, o.flush)
	o.timer.Stop()
	return o
}

func (o *guestOutput) put(m *multilang.Message) { o.putWith(m, nil) }

// putWith also calls f, if it is not nil, in the order of the frames.
func (o *guestOutput) putWith(m *multilang.Message, f func()) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if f != nil {
		f()
	}
	if len(o.frames) == 0 {
		o.timer.Reset(time.Millisecond)
	}
	if o.frames = m.Append(o.frames); len(o.frames) >= 32<<10 {
		o.write()
	}
}

func (o *guestOutput) flush() {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.write()
}

func (o *guestOutput) write() {
	if len(o.frames) > 0 {
		o.timer.Stop()
		_, _ = o.w.Write(o.frames) // A host that is gone ends the input too.
		o.frames = o.frames[:0]
	}
}

// A resultWriter sends results to stormhost's stdout, or to Storm's log.
type resultWriter struct{ *guest }

func (w resultWriter) Write(b []byte) (int, error) {
	if w.extended {
		w.out.put(&multilang.Message{Command: multilang.Output, Text: string(b)})
		return len(b), nil
	}
	for line := range strings.Lines(string(b)) {
		w.info.Log.Info(strings.TrimSuffix(line, "\n"))
	}
	return len(b), nil
}

// A frameHandler makes a log frame of each record.
type frameHandler struct {
	out           *guestOutput
	prefix, attrs string
}

func (h *frameHandler) Enabled(_ context.Context, level slog.Level) bool {
	return level >= slog.LevelDebug
}

func (h *frameHandler) Handle(_ context.Context, r slog.Record) error {
	text := r.Message + h.WithAttrs(slices.Collect(r.Attrs)).(*frameHandler).attrs
	level, _ := slices.BinarySearch(levels[:multilang.LevelError], r.Level)
	h.out.put(&multilang.Message{Command: multilang.Log, Text: text, Level: level})
	return nil
}

func (h frameHandler) WithAttrs(attrs []slog.Attr) slog.Handler {
	for _, attr := range attrs {
		h.attrs += fmt.Sprintf(" %s%s=%v", h.prefix, attr.Key, attr.Value.Resolve())
	}
	return &h
}

func (h frameHandler) WithGroup(name string) slog.Handler {
	h.prefix += name + "."
	return &h
}
