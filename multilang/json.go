package multilang

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"

	jsoniter "github.com/json-iterator/go"
)

// json converts Go's own types. Raw values never pass through it, since it
// rejects NaN and rounds or wraps some numbers.
var json = jsoniter.Config{SortMapKeys: true}.Froze()

func unquote(v Value) string {
	it := json.BorrowIterator(v)
	defer json.ReturnIterator(it)
	return it.ReadString()
}

// Unmarshal stores v in the Go value that target points to, by the rules of
// encoding/json. For numbers that must stay exact in an any, use [Value.Decode].
func (v Value) Unmarshal(target any) error {
	if err := json.Unmarshal(v, target); err != nil {
		return fmt.Errorf("decoding into %T: %w", target, err)
	}
	return nil
}

// Encode returns a Go value as JSON; see [AppendValue].
func Encode(value any) (Value, error) { return AppendValue(nil, value) }

// AppendValue appends a Go value as JSON. A [Value] is copied as it is, and a
// float64 stays a float, so 1.0 is not 1 and NaN is NaN. Types that
// [Value.Decode] does not return follow the rules of encoding/json.
func AppendValue(dst []byte, value any) ([]byte, error) { return appendValue(dst, value, 0) }

// AppendArray appends values as a JSON array; see [AppendValue].
func AppendArray(dst []byte, values []any) ([]byte, error) { return appendArray(dst, values, 1) }

func appendValue(dst []byte, value any, depth int) ([]byte, error) {
	if depth >= MaxDepth {
		return dst, ErrTooDeep
	}
	switch v := value.(type) {
	case string:
		return AppendString(dst, v)
	case Value:
		raw, _ := v.MarshalJSON()
		return append(dst, raw...), nil
	case int:
		return strconv.AppendInt(dst, int64(v), 10), nil
	case int64:
		return strconv.AppendInt(dst, v, 10), nil
	case float64:
		return appendFloat(dst, v), nil
	case []any:
		return appendArray(dst, v, depth+1)
	case map[string]any:
		return appendObject(dst, v, depth+1)
	}
	text, err := json.Marshal(value)
	if err == nil {
		text, err = Parse(text) // A MarshalJSON method may return anything.
	}
	if err != nil {
		return dst, errors.Join(fmt.Errorf("cannot write a %T as JSON", value), err)
	}
	return append(dst, text...), nil
}

func appendArray(dst []byte, values []any, depth int) (_ []byte, err error) {
	dst = append(dst, '[')
	for i, value := range values {
		if i > 0 {
			dst = append(dst, ',')
		}
		if dst, err = appendValue(dst, value, depth); err != nil {
			return dst, err
		}
	}
	return append(dst, ']'), nil
}

func appendObject(dst []byte, members map[string]any, depth int) (_ []byte, err error) {
	dst = append(dst, '{')
	for i, key := range slices.Sorted(maps.Keys(members)) {
		if i > 0 {
			dst = append(dst, ',')
		}
		if dst, err = AppendString(dst, key); err != nil {
			return dst, err
		}
		if dst, err = appendValue(append(dst, ':'), members[key], depth); err != nil {
			return dst, err
		}
	}
	return append(dst, '}'), nil
}

// appendFloat spells f as Python does. The spelling matters: Storm hashes a
// long decimal by its digits, so equal keys from Go and Python must match.
func appendFloat(dst []byte, f float64) []byte {
	switch abs := math.Abs(f); {
	case math.IsNaN(f):
		return append(dst, "NaN"...)
	case math.IsInf(f, 1):
		return append(dst, "Infinity"...)
	case math.IsInf(f, -1):
		return append(dst, "-Infinity"...)
	case abs != 0 && (abs < 1e-4 || abs >= 1e16):
		return strconv.AppendFloat(dst, f, 'e', -1, 64)
	}
	start := len(dst)
	if dst = strconv.AppendFloat(dst, f, 'f', -1, 64); bytes.IndexByte(dst[start:], '.') < 0 {
		dst = append(dst, ".0"...)
	}
	return dst
}
