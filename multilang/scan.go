package multilang

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"math/bits"
	"unicode/utf8"
)

// ErrTooDeep is returned for JSON that nests deeper than [MaxDepth].
var ErrTooDeep = fmt.Errorf("JSON nested more than %d levels deep", MaxDepth)

// A scanner finds where JSON values end, checking them on the way. Beyond
// RFC 8259 it accepts what real children write: NaN, Infinity and -Infinity,
// and unescaped control characters in strings.
//
// Its methods take the offset of a token and return the offset after it, or
// -1 once they have recorded an error.
type scanner struct {
	src   []byte
	err   error
	depth int
	items int  // elements of the array that was closed last
	dirty bool // a control character was passed, so the text may span lines
	known bool // src has been checked before, so strings need only be passed over
}

func (s *scanner) fail(i int, want string) int {
	if i >= len(s.src) {
		s.err = errors.New("JSON ends where " + want + " should follow")
	} else {
		s.err = fmt.Errorf("invalid JSON at byte %d: want %s, got %q", i+1, want, s.src[i:min(i+16, len(s.src))])
	}
	return -1
}

// at returns the byte at i, or 0 past the end.
func (s *scanner) at(i int) byte {
	if uint(i) < uint(len(s.src)) {
		return s.src[i]
	}
	return 0
}

func (s *scanner) space(i int) int {
	for ; i < len(s.src) && s.src[i] <= ' '; i++ {
		switch s.src[i] {
		case ' ':
		case '\n', '\r', '\t':
			s.dirty = true
		default:
			return i
		}
	}
	return i
}

// finish checks that only white space follows i, and returns the scan's error.
func (s *scanner) finish(i int) error {
	if i >= 0 {
		if i = s.space(i); i < len(s.src) {
			s.fail(i, "the end of the value")
		}
	}
	return s.err
}

func (s *scanner) value(i int) int {
	switch c := s.at(i); c {
	case '"':
		return s.string(i)
	case '[':
		return s.array(i)
	case '{':
		return s.object(i, nil)
	case 't':
		return s.word(i, "true")
	case 'f':
		return s.word(i, "false")
	case 'n':
		return s.word(i, "null")
	case 'N':
		return s.word(i, "NaN")
	default:
		return s.number(i)
	}
}

func (s *scanner) word(i int, word string) int {
	if end := i + len(word); end <= len(s.src) && string(s.src[i:end]) == word {
		return end
	}
	return s.fail(i, "a value")
}

func (s *scanner) number(i int) int {
	if s.at(i) == '-' {
		i++
	}
	switch s.at(i) {
	case 'I':
		return s.word(i, "Infinity")
	case '0':
		i++
	default:
		i = s.digits(i, "a value")
	}
	if s.at(i) == '.' {
		i = s.digits(i+1, "a digit")
	}
	if s.at(i)|0x20 == 'e' {
		if i++; s.at(i) == '+' || s.at(i) == '-' {
			i++
		}
		i = s.digits(i, "a digit")
	}
	return i
}

func (s *scanner) digits(start int, want string) int {
	i := start
	for s.at(i)-'0' <= 9 {
		i++
	}
	if i == start {
		return s.fail(i, want)
	}
	return i
}

const (
	lowBits  = 0x0101010101010101
	highBits = 0x8080808080808080
)

// plainRun returns the offset of the first byte from i on that a JSON string
// cannot hold as plain ASCII: a quote, a backslash, a control character or a
// byte of a longer UTF-8 sequence. It tests eight bytes at a time.
func plainRun(b []byte, i int) int {
	for ; i+8 <= len(b); i += 8 {
		w := binary.LittleEndian.Uint64(b[i:])
		quote, slash := w^(lowBits*'"'), w^(lowBits*'\\')
		if hits := (w | (quote - lowBits) | (slash - lowBits) | (w - lowBits*' ')) & highBits; hits != 0 {
			return i + bits.TrailingZeros64(hits)/8
		}
	}
	for i < len(b) && b[i] >= ' ' && b[i] < utf8.RuneSelf && b[i] != '"' && b[i] != '\\' {
		i++
	}
	return i
}

func (s *scanner) string(i int) int {
	if s.known {
		return s.closingQuote(i)
	}
	for i++; i >= 0; {
		if i = plainRun(s.src, i); i == len(s.src) {
			return s.fail(i, "a closing quote")
		}
		switch c := s.src[i]; {
		case c == '"':
			return i + 1
		case c == '\\':
			i = s.escape(i)
		case c < ' ':
			s.dirty = true
			i++
		default:
			r, size := utf8.DecodeRune(s.src[i:])
			if r == utf8.RuneError && size == 1 {
				return s.fail(i, "UTF-8 text")
			}
			i += size
		}
	}
	return -1
}

// closingQuote returns the offset after the first quote past i that is not escaped.
func (s *scanner) closingQuote(i int) int {
	for {
		n := bytes.IndexByte(s.src[i+1:], '"')
		if n < 0 {
			return s.fail(len(s.src), "a closing quote")
		}
		i += 1 + n
		slashes := 0
		for s.src[i-1-slashes] == '\\' {
			slashes++
		}
		if slashes%2 == 0 {
			return i + 1
		}
	}
}

func (s *scanner) escape(i int) int {
	c := s.at(i + 1)
	if c == 'u' && i+6 <= len(s.src) && hexUnit(s.src[i+2:]) >= 0 {
		return i + 6
	}
	if bytes.IndexByte([]byte(escapeLetters), c) >= 0 {
		return i + 2
	}
	return s.fail(i, "an escape sequence")
}

// open steps into the array or object at i. It reports whether an item follows.
func (s *scanner) open(i int, closer byte) (int, bool) {
	if s.depth++; s.depth > MaxDepth {
		s.err = ErrTooDeep
		return -1, false
	}
	if i = s.space(i + 1); s.at(i) == closer {
		s.depth--
		return i + 1, false
	}
	return i, true
}

// next steps past the separator after an item. It reports whether another follows.
func (s *scanner) next(i int, closer byte) (int, bool) {
	if i < 0 {
		return -1, false
	}
	switch i = s.space(i); s.at(i) {
	case ',':
		return s.space(i + 1), true
	case closer:
		s.depth--
		return i + 1, false
	}
	return s.fail(i, `"," or "`+string(closer)+`"`), false
}

func (s *scanner) array(i int) int {
	n := 0
	i, more := s.open(i, ']')
	for ; more; n++ {
		i, more = s.next(s.value(i), ']')
	}
	s.items = n
	return i
}

// object scans an object and hands each member to visit, if that is not nil.
// The key keeps its quotes. Once visit returns false, object returns -1.
func (s *scanner) object(i int, visit func(key, value Value) bool) int {
	i, more := s.open(i, '}')
	for more {
		if s.at(i) != '"' {
			return s.fail(i, "a key")
		}
		keyEnd := s.string(i)
		if keyEnd < 0 {
			return -1
		}
		colon := s.space(keyEnd)
		if s.at(colon) != ':' {
			return s.fail(colon, `":"`)
		}
		start := s.space(colon + 1)
		end := s.value(start)
		if end >= 0 && visit != nil && !visit(s.src[i:keyEnd], s.src[start:end:end]) {
			return -1
		}
		i, more = s.next(end, '}')
	}
	return i
}
