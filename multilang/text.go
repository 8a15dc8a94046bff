package multilang

import (
	"encoding/binary"
	"fmt"
	"iter"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// The short escapes of JSON, and what each stands for.
const (
	escapeLetters = `"\/bfnrt`
	escapedBytes  = "\"\\/\b\f\n\r\t"
)

// hexUnit reads four hexadecimal digits, or returns -1.
func hexUnit(b []byte) rune {
	var unit rune
	for _, c := range b[:4] {
		switch {
		case c-'0' <= 9:
			unit = unit<<4 | rune(c-'0')
		case c|0x20-'a' <= 5:
			unit = unit<<4 | rune(c|0x20-'a'+10)
		default:
			return -1
		}
	}
	return unit
}

// Units yields the UTF-16 code units of a string value, which are what Java
// hashes. Unlike [Value.String] it keeps a lone surrogate.
func (v Value) Units() iter.Seq[uint16] {
	return func(yield func(uint16) bool) {
		for i := 1; i < len(v)-1; {
			r, size := rune(v[i]), 1
			if r == '\\' || r >= utf8.RuneSelf {
				r, size = decodeRune(v[i:])
			}
			if r > 0xFFFF {
				var high rune
				if high, r = utf16.EncodeRune(r); !yield(uint16(high)) {
					return
				}
			}
			if !yield(uint16(r)) {
				return
			}
			i += size
		}
	}
}

// decodeRune reads one escape or UTF-8 sequence from inside a valid string.
func decodeRune(b []byte) (rune, int) {
	switch {
	case b[0] != '\\':
		return utf8.DecodeRune(b)
	case b[1] == 'u':
		return hexUnit(b[2:]), 6
	default:
		return rune(escapedBytes[strings.IndexByte(escapeLetters, b[1])]), 2
	}
}

// appendEscape appends the JSON escape of r.
func appendEscape(dst []byte, r rune) []byte {
	if r > 0xFFFF {
		high, low := utf16.EncodeRune(r)
		return appendEscape(appendEscape(dst, high), low)
	}
	if r < utf8.RuneSelf {
		if i := strings.IndexByte(escapedBytes, byte(r)); i >= 0 {
			return append(dst, '\\', escapeLetters[i])
		}
	}
	const hex = "0123456789abcdef"
	return append(dst, '\\', 'u', hex[r>>12], hex[r>>8&15], hex[r>>4&15], hex[r&15])
}

// AppendString appends text as a JSON string. It refuses text that is not
// UTF-8, which JSON could not carry unchanged.
func AppendString[T string | []byte](dst []byte, text T) ([]byte, error) {
	b := []byte(text) // only read, so the compiler makes no copy
	dst = append(dst, '"')
	start := 0
	for i := plainRun(b, 0); i < len(b); i = plainRun(b, i) {
		r, size := utf8.DecodeRune(b[i:])
		if r == utf8.RuneError && size == 1 {
			return dst, fmt.Errorf("text is not UTF-8: byte %d is 0x%02x", i+1, b[i])
		}
		if size == 1 {
			dst = appendEscape(append(dst, b[start:i]...), r)
			start = i + 1
		}
		i += size
	}
	return append(append(dst, b[start:]...), '"'), nil
}

// appendName appends a name or a message as a JSON string. These are for
// people, so a byte that is not UTF-8 becomes U+FFFD instead of an error.
func appendName(dst []byte, name string) []byte {
	start := len(dst)
	dst, _ = AppendString(dst, strings.ToValidUTF8(name, "\uFFFD"))
	if asciiRun(dst, start) == len(dst) {
		return dst
	}
	return appendASCII(dst[:start:start], dst[start:])
}

// asciiRun returns the offset of the first byte from i on that is not ASCII.
func asciiRun(b []byte, i int) int {
	for i+8 <= len(b) && binary.LittleEndian.Uint64(b[i:])&highBits == 0 {
		i += 8
	}
	for i < len(b) && b[i] < utf8.RuneSelf {
		i++
	}
	return i
}

// appendASCII appends JSON with every other character escaped, since a child
// may decode its input by its locale.
func appendASCII(dst, json []byte) []byte {
	for {
		n := asciiRun(json, 0)
		if dst = append(dst, json[:n]...); n == len(json) {
			return dst
		}
		r, size := utf8.DecodeRune(json[n:])
		dst, json = appendEscape(dst, r), json[n+size:]
	}
}

// oneLine returns a copy of valid JSON without control characters: those
// between tokens are dropped and those in strings escaped.
func oneLine(json []byte) []byte {
	out := make([]byte, 0, len(json))
	inString := false
	for i := 0; i < len(json); i++ {
		switch c := json[i]; {
		case c == '\\':
			i++
			out = append(out, c, json[i])
		case c == '"':
			inString = !inString
			out = append(out, c)
		case c < ' ' && inString:
			out = appendEscape(out, rune(c))
		case c > ' ' || inString:
			out = append(out, c)
		}
	}
	return out
}
