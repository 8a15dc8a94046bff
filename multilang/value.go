package multilang

import (
	"bytes"
	"iter"
	"math/big"
	"strconv"
)

// A Value is one JSON value on one line, as it was written. NaN, Infinity and
// -Infinity count as numbers. The nil Value means absent.
//
// The methods expect a valid Value, as this package's parsers and [Encode]
// return. Check text from anywhere else with [Parse].
type Value []byte

// A Kind is one of JSON's types.
type Kind string

// The kinds of [Value].
const (
	Null   Kind = "null"
	Bool   Kind = "boolean"
	Number Kind = "number"
	String Kind = "string"
	Array  Kind = "array"
	Object Kind = "object"
)

// Parse checks that text holds one JSON value and returns it. The result shares
// text's memory unless it had to be brought onto one line.
func Parse(text []byte) (Value, error) {
	text = bytes.Trim(text, " \t\r\n")
	s := scanner{src: text}
	if err := s.finish(s.value(0)); err != nil {
		return nil, err
	}
	if s.dirty {
		return oneLine(text), nil
	}
	return text, nil
}

// Kind returns v's type. An absent value is [Null].
func (v Value) Kind() Kind {
	if len(v) == 0 {
		return Null
	}
	switch v[0] {
	case '"':
		return String
	case '[':
		return Array
	case '{':
		return Object
	case 't', 'f':
		return Bool
	case 'n':
		return Null
	}
	return Number
}

// Elements yields the elements of an array, and nothing for any other value.
func (v Value) Elements() iter.Seq[Value] {
	return func(yield func(Value) bool) {
		if v.Kind() != Array {
			return
		}
		s := scanner{src: v, known: true}
		for i, more := s.open(0, ']'); more; {
			end := s.value(i)
			if end < 0 || !yield(v[i:end:end]) {
				return
			}
			i, more = s.next(end, ']')
		}
	}
}

// Members yields the keys and values of an object, and nothing for any other value.
func (v Value) Members() iter.Seq2[Value, Value] {
	return func(yield func(key, value Value) bool) {
		if v.Kind() == Object {
			s := scanner{src: v, known: true}
			s.object(0, yield)
		}
	}
}

// Index returns an array's element i, or nil if there is none.
func (v Value) Index(i int) Value {
	for element := range v.Elements() {
		if i == 0 {
			return element
		}
		i--
	}
	return nil
}

// Len returns the number of an array's elements, and 0 for any other value.
func (v Value) Len() int {
	if v.Kind() != Array {
		return 0
	}
	s := scanner{src: v, known: true}
	s.array(0)
	return s.items
}

// String returns the text of a string, and the JSON of any other value.
// A lone surrogate becomes U+FFFD.
func (v Value) String() string {
	switch {
	case v.Kind() != String:
		return string(v)
	case bytes.IndexByte(v, '\\') < 0:
		return string(v[1 : len(v)-1])
	default:
		return unquote(v)
	}
}

// Int returns the value of an integer that fits an int64.
func (v Value) Int() (n int64, ok bool) {
	if v.Kind() != Number {
		return 0, false
	}
	n, err := strconv.ParseInt(string(v), 10, 64)
	return n, err == nil
}

// Decode returns v as nil, bool, string, int64, *big.Int, float64, []any or
// map[string]any. A number is a float64 only if it was written as one.
func (v Value) Decode() any {
	switch v.Kind() {
	case Bool:
		return v[0] == 't'
	case String:
		return v.String()
	case Number:
		return v.number()
	case Array:
		list := []any{}
		for element := range v.Elements() {
			list = append(list, element.Decode())
		}
		return list
	case Object:
		members := map[string]any{}
		for key, value := range v.Members() {
			members[key.String()] = value.Decode()
		}
		return members
	default:
		return nil
	}
}

func (v Value) number() any {
	if bytes.ContainsAny(v, ".eEIN") {
		f, _ := strconv.ParseFloat(string(v), 64) // Out of range gives an infinity, as in Python.
		return f
	}
	if n, ok := v.Int(); ok {
		return n
	}
	n, _ := new(big.Int).SetString(string(v), 10)
	return n
}

// MarshalJSON returns v itself, or null if it is absent.
func (v Value) MarshalJSON() ([]byte, error) {
	if len(v) == 0 {
		return []byte("null"), nil
	}
	return v, nil
}
