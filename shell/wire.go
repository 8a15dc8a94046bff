package shell

import (
	"bytes"
	"sync"
	"syscall"
)

// atomicWrite is the most that Linux writes to a pipe in one piece.
const atomicWrite = 4096

// A wire writes to a child's stdin without ever blocking its caller, who may be
// the one that must go on reading. The caller bounds what it writes.
type wire struct {
	process *Process
	conn    syscall.RawConn
	trace   func([]byte) // may be nil

	mu      sync.Mutex
	backlog []byte // what the pipe has not taken yet
	pumping bool
	piped   int64 // what it has
	// careful keeps frames whole in the pipe where it can, for adapters that lose
	// one that is split across two reads.
	careful bool
}

// write returns how many bytes the child will have read once it has these frames.
func (w *wire) write(frames []byte) (end int64) {
	w.mu.Lock()
	defer w.mu.Unlock()
	end = w.piped + int64(len(w.backlog)+len(frames))
	if w.trace != nil {
		w.trace(frames)
	}
	if !w.pumping {
		// An error means that the child is gone, which the reader reports. The frames
		// then stay in the backlog, so that they do not pass for read.
		_ = w.conn.Write(func(fd uintptr) bool {
			frames = w.push(fd, frames)
			return true
		})
		if len(frames) == 0 {
			return end
		}
		w.pumping = true
		go w.pump()
	}
	w.backlog = append(w.backlog, frames...)
	return end
}

func (w *wire) pump() {
	_ = w.conn.Write(func(fd uintptr) bool {
		w.mu.Lock()
		defer w.mu.Unlock()
		if w.backlog = w.push(fd, w.backlog); len(w.backlog) == 0 {
			w.backlog, w.pumping = nil, false
		}
		return !w.pumping
	})
}

// push writes what the pipe takes at once, and returns the rest.
func (w *wire) push(fd uintptr, frames []byte) []byte {
	const end = "\nend\n"
	for len(frames) > 0 {
		piece := frames
		if w.careful && len(piece) > atomicWrite {
			if i := bytes.LastIndex(piece[:atomicWrite], []byte(end)); i >= 0 {
				piece = piece[:i+len(end)]
			}
		}
		n, err := syscall.Write(int(fd), piece)
		if err != nil && err != syscall.EINTR {
			break
		}
		frames = frames[max(n, 0):]
		w.piped += int64(max(n, 0))
	}
	return frames
}

// progress returns how many bytes the child has read, and how many it has not.
func (w *wire) progress() (read, unread int64) {
	w.mu.Lock()
	defer w.mu.Unlock()
	inPipe := int64(w.process.Unread())
	return w.piped - inPipe, inPipe + int64(len(w.backlog))
}

// hasRead reports whether the child has read that many bytes.
func (w *wire) hasRead(n int64) bool {
	read, _ := w.progress()
	return read >= n
}

func (w *wire) waiting() int {
	w.mu.Lock()
	defer w.mu.Unlock()
	return len(w.backlog)
}
