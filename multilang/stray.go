package multilang

import (
	"bytes"
	"errors"
	"fmt"
)

// A FrameError describes a frame that was meant as a message but cannot be read.
type FrameError struct {
	Frame string // the frame's beginning
	Err   error
}

func (e *FrameError) Error() string { return fmt.Sprintf("unreadable frame: %v: %s", e.Err, e.Frame) }
func (e *FrameError) Unwrap() error { return e.Err }

// ReadMessage reads a child's next message into m, whose raw values stay valid
// until the next call, and which the caller must not change. Text around a message,
// and a frame that does not look like one, go to Stray. A broken message is a [*FrameError].
func (r *Reader) ReadMessage(m *Message) error {
	for {
		frame, err := r.Frame()
		if err != nil {
			return err
		}
		if r.last.parse(m, frame) {
			return nil
		}
		if err = m.Parse(frame); err == nil {
			r.last.learn(m, frame)
			return nil
		}
		// The verdict must not depend on whether earlier reads have released these.
		prints := printsBefore(frame)
		r.stray(prints)
		frame = frame[len(prints):]
		if err = m.Parse(frame); err == nil || r.salvage(m, frame) {
			return nil
		}
		if errors.Is(err, ErrTooDeep) || firstOf(frame, messageKeys...) < len(frame) {
			return frameError(frame)
		}
		r.stray(frame)
	}
}

// messageKeys show that a text was meant as a message.
var messageKeys = []string{`"command"`, `"pid"`}

// printsBefore returns the lines of text before the first that may be part of a message.
func printsBefore(text []byte) []byte {
	if first := firstOf(text[:firstOf(text, "{")], messageKeys...); first < len(text) {
		return text[:bytes.LastIndexByte(text[:first], '\n')+1]
	}
	return text
}

// firstOf returns where the first of some signs stands in text, or else its length.
func firstOf(text []byte, signs ...string) int {
	for _, sign := range signs {
		text, _, _ = bytes.Cut(text, []byte(sign))
	}
	return len(text)
}

// frameError blames the message itself rather than a print before it.
func frameError(frame []byte) error {
	frame = frame[max(bytes.IndexByte(frame, '{'), 0):]
	return &FrameError{Frame: string(frame[:min(len(frame), 200)]), Err: new(Message).Parse(frame)}
}

// salvage looks for a message among prints: an object that ends a line. The
// last one is tried first, since adapters write "end" straight after it.
func (r *Reader) salvage(m *Message, frame []byte) bool {
	const maxTries = 8 // keeps the search linear in the frame's size
	for end, tries := len(frame), 0; end > 0 && tries < maxTries; end = bytes.LastIndexByte(frame[:end], '\n') {
		text := bytes.TrimRight(frame[:end], " \t\r")
		if !bytes.HasSuffix(text, []byte("}")) {
			continue
		}
		if start := objectStart(text); start >= 0 && m.Parse(text[start:]) == nil {
			r.stray(frame[:start])
			r.stray(frame[end:])
			return true
		}
		tries++
	}
	return false
}

// objectStart returns where the object that ends text begins, or -1. Reading
// backwards, it never has to make sense of what was printed before the object.
func objectStart(text []byte) int {
	depth, inString := 0, false
	for i := len(text) - 1; i >= 0; i-- {
		switch c := text[i]; {
		case c == '"':
			if slashes := i - len(bytes.TrimRight(text[:i], `\`)); slashes%2 == 0 {
				inString = !inString
			}
		case inString:
		case c == '}':
			depth++
		case c == '{':
			if depth--; depth == 0 {
				return i
			}
		}
	}
	return -1
}
