package console

import (
	"io"
	"strings"
	"sync"
	"time"

	"github.com/stormhost/stormhost/runtime"
)

const (
	// The first frame comes after one frameTime, so a short run shows none.
	frameTime    = 200 * time.Millisecond
	maxFrameTime = 2 * time.Second
	// restFactor makes costly frames rarer, to keep them to 1% of a core.
	restFactor = 100
)

// Watch displays a run until stop is called, which prints the closing summary.
// Stop may be called more than once.
func (s *Screen) Watch(name string, stats func() runtime.Stats) (stop func()) {
	quit := make(chan struct{})
	var drawing sync.WaitGroup
	if s.tty != nil {
		drawing.Go(func() { s.animate(newStatus(name, stats, s.style), quit) })
	}
	return sync.OnceFunc(func() {
		close(quit)
		drawing.Wait()
		s.Retire()
		if s.attended {
			s.printBlock(summary(name, stats(), s.style))
		}
	})
}

func (s *Screen) animate(st *status, quit <-chan struct{}) {
	timer := time.NewTimer(frameTime)
	defer timer.Stop()
	for {
		select {
		case <-quit:
			return
		case <-timer.C:
		}
		s.mu.Lock()
		panels, version, retired := s.panels, s.version, s.retired
		s.mu.Unlock()
		if retired {
			return
		}
		// No lock is held here: a panel's owner may hold its own while it writes.
		began := time.Now()
		lines := s.compose(st, panels)
		timer.Reset(min(max(frameTime, restFactor*time.Since(began)), maxFrameTime))
		s.paint(lines, version)
	}
}

// compose returns the panels and, below them, the status. Together they fit the
// terminal: what scrolls off its top could never be erased.
func (s *Screen) compose(st *status, panels []*panel) []string {
	width, height := size(s.tty)
	var lines, footer []string
	if s.attended {
		footer = st.lines(width, height/min(len(panels)+1, 2))
	}
	for _, p := range panels {
		if room := (height-len(footer))/len(panels) - 1; room > 0 {
			if rows := p.render(width, room); len(rows) > 0 {
				lines = append(append(lines, rows[:min(len(rows), room)]...), "")
			}
		}
	}
	lines = append(lines, footer...)
	for i, line := range lines {
		lines[i] = clip(line, width)
	}
	return lines
}

// printBlock prints lines after an empty one, in one write.
func (s *Screen) printBlock(lines []string) {
	if len(lines) > 0 {
		_, _ = io.WriteString(s.Stderr, "\n"+strings.Join(lines, "\n")+"\n")
	}
}
