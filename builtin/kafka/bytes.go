package kafka

import (
	"bytes"
	"encoding/base64"
	"errors"
	"fmt"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/stormhost/stormhost/multilang"
)

// bytesKey is the one member of an object that stands for bytes.
const bytesKey = "$base64"

// isBase64 checks the option "encoding".
func isBase64(encoding string) (bool, error) {
	switch strings.ToLower(encoding) {
	case "", "utf-8":
		return false, nil
	case "base64":
		return true, nil
	default:
		return false, fmt.Errorf("encoding must be utf-8 or base64, not %q", encoding)
	}
}

// appendBytes appends a key or a value as JSON, and says if it took an object.
func appendBytes(dst, data []byte, asBase64 bool) (_ []byte, wrapped bool) {
	if data == nil {
		return append(dst, "null"...), false
	}
	if asBase64 {
		return append(base64.StdEncoding.AppendEncode(append(dst, '"'), data), '"'), false
	}
	if text, err := multilang.AppendString(dst, data); err == nil {
		return text, false
	}
	dst, _ = appendBytes(append(dst, `{"`+bytesKey+`":`...), data, true)
	return append(dst, '}'), true
}

// toBytes undoes appendBytes. Any other value is written as its JSON.
func toBytes(v multilang.Value, fromBase64 bool) ([]byte, error) {
	switch kind := v.Kind(); {
	case kind == multilang.Null:
		return nil, nil
	case kind == multilang.String && fromBase64:
		return base64.StdEncoding.DecodeString(v.String())
	case kind == multilang.String:
		return textBytes(v)
	}
	if inner := unwrap(v); inner != nil {
		return toBytes(inner, true)
	}
	if fromBase64 {
		return nil, fmt.Errorf("a JSON %s is not base64", v.Kind())
	}
	return v, nil
}

func unwrap(v multilang.Value) (inner multilang.Value) {
	for key, value := range v.Members() {
		if inner != nil || key.String() != bytesKey || value.Kind() != multilang.String {
			return nil
		}
		inner = value
	}
	return inner
}

var errSurrogate = errors.New("the text has a lone surrogate, which UTF-8 cannot hold")

func textBytes(v multilang.Value) ([]byte, error) {
	if bytes.IndexByte(v, '\\') < 0 {
		return v[1 : len(v)-1], nil
	}
	text := make([]byte, 0, len(v))
	var high rune
	for unit := range v.Units() {
		r := rune(unit)
		if high != 0 {
			if r, high = utf16.DecodeRune(high, r), 0; r == utf8.RuneError {
				return nil, errSurrogate
			}
		} else if utf16.IsSurrogate(r) {
			high = r
			continue
		}
		text = utf8.AppendRune(text, r)
	}
	if high != 0 {
		return nil, errSurrogate
	}
	return text, nil
}
