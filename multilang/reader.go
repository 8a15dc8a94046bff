package multilang

import (
	"bytes"
	"fmt"
	"io"
)

// ErrFrameTooLarge is returned for a frame of more than [MaxFrameSize] bytes.
var ErrFrameTooLarge = fmt.Errorf("frame larger than %d MiB", MaxFrameSize>>20)

const (
	firstBufferSize = 4 << 10
	busyBufferSize  = 64 << 10 // what a pipe holds
)

// A Reader splits a stream into frames. It accepts CRLF, blank lines and JSON
// that spans lines. A Reader belongs to one goroutine.
type Reader struct {
	// Stray, if set, receives text that belongs to no frame, such as a child's
	// debugging prints. The text is valid only during the call.
	Stray func(text []byte)

	last     pattern
	src      io.Reader
	err      error
	buf      []byte
	start    int  // of the frame being read
	line     int  // start of its first incomplete line
	searched int  // no newline lies between line and here
	opened   bool // one of the frame's complete lines may be part of a message
}

// NewReader returns a Reader of src. It reads src only when it holds no
// complete frame, so src may flush pending output before it blocks.
func NewReader(src io.Reader) *Reader { return &Reader{src: src} }

// Frame returns the text before the next "end" line, valid until the next call.
// At the end of the stream it returns io.EOF, and hands what follows the last
// frame to Stray.
func (r *Reader) Frame() ([]byte, error) {
	for {
		if frame, ok := r.cut(); ok {
			if len(frame) > MaxFrameSize {
				return nil, ErrFrameTooLarge
			}
			return frame, nil
		}
		if len(r.buf)-r.start > MaxFrameSize+len("\r\nend\r") {
			return nil, ErrFrameTooLarge
		}
		if r.err != nil {
			r.stray(r.buf[r.start:])
			r.start, r.line = len(r.buf), len(r.buf)
			return nil, r.err
		}
		r.releaseStray()
		r.fill()
	}
}

// cut takes the next frame out of the buffer, if it is complete.
func (r *Reader) cut() ([]byte, bool) {
	for {
		n := bytes.IndexByte(r.buf[r.searched:], '\n')
		if n < 0 {
			r.searched = len(r.buf)
			return nil, false
		}
		begin, end := r.line, r.searched+n
		next := end + 1
		if string(r.buf[end:min(end+len(frameEnd), len(r.buf))]) == frameEnd && !isEnd(r.buf[begin:end]) {
			begin, next = next, end+len(frameEnd) // The usual case needs no second search.
		} else if !isEnd(r.buf[begin:end]) {
			r.line, r.searched = next, next
			continue
		}
		frame := r.buf[r.start:begin]
		r.start, r.line, r.searched, r.opened = next, next, next, false
		for len(frame) > 0 && (frame[len(frame)-1] == '\n' || frame[len(frame)-1] == '\r') {
			frame = frame[:len(frame)-1]
		}
		return frame, true
	}
}

func isEnd(line []byte) bool { return string(line) == "end" || string(line) == "end\r" }

// releaseStray hands on complete lines that cannot be part of a message, so
// that a print is shown when it is made and prints alone never fill the buffer.
func (r *Reader) releaseStray() {
	if r.Stray == nil || r.opened {
		return
	}
	prints := printsBefore(r.buf[r.start:r.line])
	r.stray(prints)
	r.start += len(prints)
	r.opened = r.start < r.line
}

func (r *Reader) stray(text []byte) {
	if r.Stray != nil && len(bytes.TrimSpace(text)) > 0 {
		r.Stray(text)
	}
}

// fill reads once. The buffer grows only for a stream that fills it.
func (r *Reader) fill() {
	rest, size := r.buf[r.start:], max(cap(r.buf), firstBufferSize)
	if len(rest) > size/2 || (len(r.buf) == size && size < busyBufferSize) {
		size *= 2
	}
	if size > cap(r.buf) {
		r.buf = append(make([]byte, 0, size), rest...)
	} else if r.start > 0 {
		r.buf = append(r.buf[:0], rest...)
	}
	r.last.into = nil
	r.line -= r.start
	r.searched -= r.start
	r.start = 0

	var n int
	n, r.err = r.src.Read(r.buf[len(r.buf):cap(r.buf)])
	r.buf = r.buf[:len(r.buf)+n]
}
