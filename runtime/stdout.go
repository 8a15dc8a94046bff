package runtime

import (
	"io"
	"sync"
)

// A sharedWriter lets all tasks write to one writer, a whole Write at a time.
type sharedWriter struct {
	mu sync.Mutex
	w  io.Writer
}

func (s *sharedWriter) Write(b []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.w.Write(b)
}

// A screen is a terminal's writer, on which a component may keep a live table.
type screen interface {
	Live(render func(width, height int) []string) (stop func())
}

func shareWriter(w io.Writer) io.Writer {
	shared := &sharedWriter{w: w}
	if s, ok := w.(screen); ok {
		return struct {
			io.Writer
			screen
		}{shared, s}
	}
	return shared
}
