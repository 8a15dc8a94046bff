package builtin

import (
	"bytes"
	"errors"
	"maps"
	"slices"
	"strconv"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/stormhost/stormhost/multilang"
)

var errNoValues = errors.New("the tuple has no values")

// keyed holds an entry for each distinct JSON value. Spelling does not matter:
// "é" is "\u00e9", 1.0 is 1e0, and an object's members have no order. As on
// Storm, 1, 1.0 and "1" are three values.
type keyed[T any] struct {
	entries map[string]*T
	key     []byte
}

// entry returns v's entry, which starts as zero. Only then does it allocate,
// unless v holds an object.
func (k *keyed[T]) entry(v multilang.Value) *T {
	key := []byte(v)
	if v.Kind() != multilang.String || bytes.IndexByte(v, '\\') >= 0 {
		k.key = appendKey(k.key[:0], v)
		key = k.key
	}
	entry := k.entries[string(key)]
	if entry == nil {
		if k.entries == nil {
			k.entries = map[string]*T{}
		}
		entry = new(T)
		k.entries[string(key)] = entry
	}
	return entry
}

// appendKey appends bytes that only values equal to v share. A string without
// escapes is its own key.
func appendKey(dst []byte, v multilang.Value) []byte {
	switch v.Kind() {
	case multilang.String:
		return appendStringKey(dst, v)
	case multilang.Number:
		return appendNumberKey(dst, v)
	case multilang.Array:
		return appendArrayKey(dst, v)
	case multilang.Object:
		return appendObjectKey(dst, v)
	default:
		return append(dst, v...)
	}
}

func appendStringKey(dst []byte, v multilang.Value) []byte {
	const marked = len(`\`) + 2
	dst = append(dst, '"')
	var previous rune
	for unit := range v.Units() {
		r := rune(unit)
		switch pair := utf16.DecodeRune(previous, r); {
		case pair != utf8.RuneError:
			dst = utf8.AppendRune(dst[:len(dst)-marked], pair)
		case r == '"' || r == '\\' || utf16.IsSurrogate(r):
			dst = append(dst, '\\', byte(r>>8), byte(r))
		default:
			dst = utf8.AppendRune(dst, r)
		}
		previous = r
	}
	return append(dst, '"')
}

func appendNumberKey(dst []byte, v multilang.Value) []byte {
	switch {
	case bytes.ContainsAny(v, ".eEIN"):
		f, _ := strconv.ParseFloat(string(v), 64) // Out of range gives an infinity, as in Decode.
		if f == 0 {
			f = 0 // not -0
		}
		return strconv.AppendFloat(dst, f, 'e', -1, 64)
	case string(v) == "-0":
		return append(dst, '0')
	default:
		return append(dst, v...)
	}
}

func appendArrayKey(dst []byte, v multilang.Value) []byte {
	dst = append(dst, '[')
	for element := range v.Elements() {
		dst = append(appendKey(dst, element), ',')
	}
	return append(dst, ']')
}

func appendObjectKey(dst []byte, v multilang.Value) []byte {
	members := map[string]multilang.Value{}
	for name, value := range v.Members() {
		members[string(appendStringKey(nil, name))] = value
	}
	dst = append(dst, '{')
	for _, name := range slices.Sorted(maps.Keys(members)) {
		dst = append(appendKey(append(dst, name...), members[name]), ',')
	}
	return append(dst, '}')
}
