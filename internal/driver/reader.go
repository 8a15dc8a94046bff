package driver

import (
	"bytes"
	"io"
	"strings"
	"sync"

	"github.com/stormhost/stormhost/multilang"
)

// A reader turns the child's stdout into frames. It holds one at a time, so a
// driver that is not waiting holds the child back.
type reader struct {
	src     io.Reader
	frames  chan Frame
	err     error // why frames was closed
	stopped chan struct{}
	stop    func()

	mu   sync.Mutex
	tail []byte // the last bytes read
}

func startReader(src io.Reader) *reader {
	r := &reader{src: src, frames: make(chan Frame), stopped: make(chan struct{})}
	r.stop = sync.OnceFunc(func() { close(r.stopped) })
	go r.run()
	return r
}

func (r *reader) run() {
	defer close(r.frames)
	frames := multilang.NewReader(r)
	frames.Stray = r.stray
	for {
		var frame []byte
		if frame, r.err = frames.Frame(); r.err != nil {
			return
		}
		r.parse(string(frame))
	}
}

// parse is as lenient as the host, but keeps the text as it was written.
func (r *reader) parse(frame string) {
	m := new(multilang.Message)
	if m.Parse([]byte(frame)) == nil {
		r.deliver(Frame{Text: frame, Message: m})
		return
	}
	message := frame
	lenient := multilang.NewReader(strings.NewReader(frame + frameEnd))
	lenient.Stray = func(text []byte) {
		r.stray(text)
		message = strings.Replace(message, string(text), "", 1)
	}
	switch err := lenient.ReadMessage(m); {
	case err == nil:
		r.deliver(Frame{Text: message, Message: m})
	case err != io.EOF: //nolint:errorlint // ReadMessage returns it bare.
		r.deliver(Frame{Text: frame, Err: err})
	case strings.TrimSpace(frame) == "":
		r.stray([]byte("end"))
	}
}

func (r *reader) stray(text []byte) { r.deliver(Frame{Text: string(text), Stray: true}) }

func (r *reader) deliver(frame Frame) {
	select {
	case r.frames <- frame:
	case <-r.stopped:
	}
}

// Read keeps the tail of what passes through.
func (r *reader) Read(p []byte) (int, error) {
	n, err := r.src.Read(p)
	r.mu.Lock()
	defer r.mu.Unlock()
	r.tail = append(r.tail, p[max(n-shownLength, 0):n]...)
	r.tail = r.tail[max(len(r.tail)-shownLength, 0):]
	return n, err
}

// unframed returns the end of what has been read since the last "end" line.
func (r *reader) unframed() string {
	r.mu.Lock()
	defer r.mu.Unlock()
	rest := bytes.ReplaceAll(r.tail, []byte("\r\n"), []byte("\n"))
	if i := bytes.LastIndex(rest, []byte(frameEnd)); i >= 0 {
		rest = rest[i+len(frameEnd):]
	}
	return string(rest)
}
