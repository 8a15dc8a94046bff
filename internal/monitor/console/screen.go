// Package console shows a run on a terminal: a live display below the logs and
// results, and a closing summary. It asks the terminal nothing, changes none of
// its modes, and writes no escape code to anything that is not a terminal.
package console

import (
	"io"
	"os"
	"slices"
	"strings"
	"sync"
)

const (
	// erase removes the display. The cursor rests on an empty line above it, so
	// this holds however the terminal has rewrapped the lines since. The space
	// keeps it off the top left corner, from where tmux saves what is erased as history.
	erase = "\r \x1b[J\r"

	// repaintBudget is how many bytes may go, between two frames, to putting the
	// display back after writes. A flood of logs is not slowed by more than that.
	repaintBudget = 64 << 10
)

// A Screen shares a terminal between a display and what is written to the
// program's standard streams. Writes are not buffered, and scroll above the display.
type Screen struct {
	Stdout, Stderr io.Writer

	tty   *os.File // where the display goes; nil if nowhere
	style style
	// attended says that stderr is a terminal, where the status belongs.
	attended bool

	mu      sync.Mutex
	panels  []*panel
	version int    // counts removals of panels, which outdate a frame in the making
	frame   string // the display, as last rendered
	shown   bool
	spent   int  // of repaintBudget
	midLine bool // the last write left a line open
	retired bool
}

type panel struct {
	render func(width, height int) []string
}

// NewScreen returns the screen of a program with the given streams. If neither
// is a terminal, they are its Stdout and Stderr, unwrapped.
//
// If stdout is a terminal, Stdout also has the method
//
//	Live(render func(width, height int) []string) (stop func())
//
// which adds lines of plain text to the display until stop is called. Another
// goroutine calls render, and one such call may outlast stop.
func NewScreen(stdout, stderr io.Writer) *Screen {
	s := &Screen{Stdout: stdout, Stderr: stderr}
	out, log := terminal(stdout), terminal(stderr)
	s.attended = log != nil
	if os.Getenv("TERM") == "dumb" {
		return s
	}
	s.style = style{color: os.Getenv("NO_COLOR") == ""}
	if out != nil {
		s.tty, s.Stdout = out, liveWriter{sharedWriter{s, out}}
	}
	if log != nil {
		s.tty, s.Stderr = log, sharedWriter{s, log}
		if isPipe(stdout) {
			s.Stdout = pipeWriter{s, stdout}
		}
	}
	return s
}

// Attended reports whether a person is likely to be watching, who can press Ctrl-C.
func (s *Screen) Attended() bool {
	return s.attended && (s.tty == nil || inForeground(s.tty))
}

// Retire removes the display for good.
func (s *Screen) Retire() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.hide()
	s.retired = true
}

// paint replaces the display, unless a panel has gone since lines were rendered.
func (s *Screen) paint(lines []string, version int) {
	frame := ""
	if len(lines) > 0 {
		const nextLine, up = "\n\x1b[K", "\x1b[A"
		frame = "\r\x1b[K" + nextLine + strings.Join(lines, nextLine) + "\x1b[J\r" + strings.Repeat(up, len(lines))
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.spent = 0
	if version != s.version || (s.shown && s.frame == frame) {
		return
	}
	s.frame = frame
	if s.frame == "" {
		s.hide()
	}
	s.show()
}

func (s *Screen) show() {
	if s.frame != "" && !s.midLine && !s.retired && s.spent < repaintBudget && inForeground(s.tty) {
		s.spent += len(s.frame)
		s.shown = true
		_, _ = s.tty.WriteString(s.frame) // a terminal that has gone must not end the run
	}
}

func (s *Screen) hide() {
	if s.shown && inForeground(s.tty) {
		_, _ = s.tty.WriteString(erase)
	}
	s.shown = false
}

// sharedWriter writes to the terminal that has the display.
type sharedWriter struct {
	screen *Screen
	file   *os.File
}

func (w sharedWriter) Write(p []byte) (int, error) {
	s := w.screen
	s.mu.Lock()
	defer s.mu.Unlock()
	s.hide()
	n, err := w.file.Write(p)
	if n > 0 {
		s.midLine = p[n-1] != '\n'
	}
	s.show()
	return n, err
}

type liveWriter struct{ sharedWriter }

func (w liveWriter) Live(render func(width, height int) []string) (stop func()) {
	s, added := w.screen, &panel{render}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.panels = append(s.panels, added)
	return func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.panels = slices.DeleteFunc(slices.Clone(s.panels), func(p *panel) bool { return p == added })
		s.version++
		s.frame = ""
		s.hide()
	}
}

// pipeWriter retires the display at the first result. The pipe's reader may
// print to the same terminal, and its lines cannot be kept clear of the display.
type pipeWriter struct {
	screen *Screen
	pipe   io.Writer
}

func (w pipeWriter) Write(p []byte) (int, error) {
	w.screen.Retire()
	return w.pipe.Write(p)
}
