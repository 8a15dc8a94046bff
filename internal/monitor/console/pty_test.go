package console

import (
	"bufio"
	"bytes"
	"io"
	"os"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/creack/pty"
	"github.com/hinshun/vt10x"
	"github.com/stretchr/testify/require"

	"github.com/stormhost/stormhost/internal/testenv"
)

func TestMain(m *testing.M) {
	os.Setenv("TERM", "xterm")
	os.Unsetenv("NO_COLOR")
	testenv.Main(m)
}

// A window is a real pseudo-terminal, with an emulator at its other end.
type window struct {
	t        *testing.T
	tty      *os.File
	keyboard *os.File
	changed  chan struct{}
	closed   chan struct{}

	mu       sync.Mutex
	emulator vt10x.Terminal
	raw      bytes.Buffer
}

func openWindow(t *testing.T, width, height int) *window {
	master, tty, err := pty.Open()
	require.NoError(t, err)
	require.NoError(t, pty.Setsize(master, &pty.Winsize{Cols: uint16(width), Rows: uint16(height)}))
	w := &window{
		t: t, tty: tty, keyboard: master, emulator: vt10x.New(vt10x.WithSize(width, height)),
		changed: make(chan struct{}, 1), closed: make(chan struct{}),
	}
	go w.emulate(bufio.NewReader(master))
	t.Cleanup(func() {
		tty.Close()
		master.Close()
	})
	return w
}

// emulate goes rune by rune, since the emulator drops one that a write splits.
func (w *window) emulate(in *bufio.Reader) {
	defer close(w.closed)
	for {
		r, _, err := in.ReadRune()
		if err != nil {
			return
		}
		w.mu.Lock()
		w.raw.WriteRune(r)
		_, _ = io.WriteString(w.emulator, string(r))
		w.mu.Unlock()
		if in.Buffered() == 0 {
			select {
			case w.changed <- struct{}{}:
			default:
			}
		}
	}
}

// text returns what a person would see.
func (w *window) text() string {
	w.mu.Lock()
	defer w.mu.Unlock()
	return strings.TrimRight(regexp.MustCompile(` +\n`).ReplaceAllString(w.emulator.String(), "\n"), "\n")
}

// await waits until what is seen matches a pattern, and returns the groups.
func (w *window) await(pattern string) []string {
	w.t.Helper()
	re, deadline := regexp.MustCompile(pattern), time.After(time.Minute)
	for {
		if groups := re.FindStringSubmatch(w.text()); groups != nil {
			return groups
		}
		select {
		case <-w.changed:
		case <-deadline:
			w.t.Fatalf("the terminal never showed %s; it shows:\n%s", pattern, w.text())
		}
	}
}

// finish waits for all that was written, and returns it.
func (w *window) finish() (raw string) {
	w.tty.Close()
	<-w.closed
	return w.raw.String()
}
