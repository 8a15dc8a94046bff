package multilang

import "bytes"

// A pattern is the emit that was read last, without its values. The emits for one
// input differ in nothing else, so only their values need scanning.
type pattern struct {
	into       *Message // which still holds that emit; nil if there is none
	head, tail []byte   // in the reader's buffer
}

// learn notes m, which has just been parsed from frame.
func (p *pattern) learn(m *Message, frame []byte) {
	p.into = nil
	if m.Command != Emit {
		return
	}
	// The values are not in the frame if they were absent, or had to be rewritten.
	for start := len(frame) - len(m.Tuple); start >= 0; start-- {
		if &frame[start] == &m.Tuple[0] {
			p.into, p.head, p.tail = m, frame[:start], frame[start+len(m.Tuple):]
			return
		}
	}
}

// parse updates m if frame fits the pattern, and reports whether it did.
func (p *pattern) parse(m *Message, frame []byte) bool {
	if p.into != m {
		return false
	}
	start, s := len(p.head), scanner{src: frame, depth: 1}
	if bytes.HasPrefix(frame, p.head) && s.at(start) == '[' {
		if end := s.array(start); end >= 0 && !s.dirty && bytes.Equal(frame[end:], p.tail) {
			m.Tuple, m.Len = frame[start:end:end], s.items
			return true
		}
	}
	p.into = nil
	return false
}
