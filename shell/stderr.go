package shell

import (
	"bufio"
	"errors"
	"io"
	"strings"
	"sync"
)

const (
	tailLines = 20
	lineLimit = 4 << 10 // a longer line of stderr is taken in pieces
)

// A tail keeps the last lines of a child's stderr.
type tail struct {
	mu    sync.Mutex
	lines []string
}

// follow reads src to its end, and shows each line that is not blank.
func (t *tail) follow(src io.Reader, show func(string)) {
	for reader := bufio.NewReaderSize(src, lineLimit); ; {
		raw, err := reader.ReadSlice('\n')
		if line := strings.TrimRight(string(raw), " \t\r\n"); line != "" {
			t.mu.Lock()
			t.lines = append(t.lines[max(0, len(t.lines)-tailLines+1):], line)
			t.mu.Unlock()
			show(line)
		}
		if err != nil && !errors.Is(err, bufio.ErrBufferFull) {
			return
		}
	}
}

func (t *tail) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return strings.Join(t.lines, "\n")
}
