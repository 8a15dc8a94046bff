package main

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"github.com/stormhost/stormhost/internal/text"
)

const levelTrace = slog.LevelDebug - 4

var levelNames = map[slog.Level]string{
	levelTrace: "trace", slog.LevelDebug: "debug", slog.LevelInfo: "info", slog.LevelWarn: "warn", slog.LevelError: "error",
}

// logging holds the flags that shape the log.
type logging struct{ level, format string }

func (l *logging) addFlags(cmd *cobra.Command) {
	cmd.Flags().StringVar(&l.level, "log-level", "info", "the least `level` to log: trace, debug, info, warn or error")
	cmd.Flags().StringVar(&l.format, "log-format", "text", "the log's `format`: text, or json with one object a line")
}

func (l *logging) isJSON() bool { return strings.EqualFold(l.format, "json") }

func (l *logging) logger(w io.Writer) (*slog.Logger, error) {
	for level, name := range levelNames {
		switch {
		case !strings.EqualFold(l.level, name):
		case l.isJSON():
			return slog.New(slog.NewJSONHandler(text.JSONWriter{To: w}, &slog.HandlerOptions{Level: level})), nil
		case strings.EqualFold(l.format, "text"):
			return slog.New(textHandler{w: w, mu: new(sync.Mutex), level: level, speaker: "stormhost"}), nil
		default:
			return nil, usageError{fmt.Errorf("--log-format takes text or json, not %q", l.format)}
		}
	}
	return nil, usageError{fmt.Errorf("--log-level takes trace, debug, info, warn or error, not %q", l.level)}
}

// A textHandler writes records for people, as in "12:00:00 warn  split[3]: text".
// Further lines of a record are indented, so that none can pass for a record.
type textHandler struct {
	w              io.Writer
	mu             *sync.Mutex
	level          slog.Level
	speaker, attrs string
	group          string
}

func (h textHandler) Enabled(_ context.Context, level slog.Level) bool { return level >= h.level }

func (h textHandler) Handle(_ context.Context, r slog.Record) error {
	h = h.with(slices.Collect(r.Attrs))
	message := strings.ReplaceAll(text.Escape(strings.TrimRight(r.Message, "\r\n")+h.attrs), "\n", "\n  ")
	line := fmt.Sprintf("%s %-5s %s: %s\n", r.Time.Format(time.TimeOnly), levelNames[r.Level], h.speaker, message)
	h.mu.Lock()
	defer h.mu.Unlock()
	_, err := io.WriteString(h.w, line)
	return err
}

func (h textHandler) WithAttrs(attrs []slog.Attr) slog.Handler { return h.with(attrs) }

func (h textHandler) with(attrs []slog.Attr) textHandler {
	for _, attr := range attrs {
		switch key, value := h.group+attr.Key, attr.Value.Resolve().String(); key {
		case "component":
			h.speaker = text.EscapeLine(value)
		case "task":
			h.speaker += "[" + text.EscapeLine(value) + "]"
		default:
			h.attrs += " " + key + "=" + value
		}
	}
	return h
}

func (h textHandler) WithGroup(name string) slog.Handler {
	h.group += name + "."
	return h
}
