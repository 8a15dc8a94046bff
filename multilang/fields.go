package multilang

import (
	"errors"
	"fmt"
	"strconv"
)

// fields reads the members of a frame, and keeps the first mistake in them.
type fields struct {
	scanner
	mistake error
}

// each visits the members of the frame that are not null, since null means absent.
func (f *fields) each(visit func(key, value Value)) error {
	start := f.space(0)
	if f.at(start) != '{' {
		return errors.New("the frame is not a JSON object")
	}
	err := f.finish(f.object(start, func(key, value Value) bool {
		if value[0] != 'n' {
			if f.dirty {
				value = oneLine(value)
			}
			visit(key[1:len(key)-1], value)
		}
		return true
	}))
	if err != nil {
		return err
	}
	return f.mistake
}

func (f *fields) is(kind Kind, key, value Value) bool {
	if value.Kind() == kind {
		return true
	}
	if f.mistake == nil {
		f.mistake = fmt.Errorf("%q must be a JSON %s, not a JSON %s", []byte(key), kind, value.Kind())
	}
	return false
}

// name returns a string member, without allocating if it equals last.
func (f *fields) name(key, value Value, last string) string {
	if !f.is(String, key, value) {
		return ""
	}
	if string(value[1:len(value)-1]) == last {
		return last
	}
	return value.String()
}

// integer also accepts digits in quotes, which shell scripts tend to write.
func (f *fields) integer(key, value Value) int {
	n, err := strconv.Atoi(value.String())
	if err != nil && f.mistake == nil {
		f.mistake = fmt.Errorf("%q must be an integer", []byte(key))
	}
	return n
}

func (f *fields) command(key, value Value) Command {
	switch string(value) { // The busy ones need no allocation.
	case `"emit"`:
		return Emit
	case `"ack"`:
		return Ack
	case `"sync"`:
		return Sync
	case `"next"`:
		return Next
	}
	return Command(f.name(key, value, ""))
}

// appendItems appends an array's elements, or a lone value itself.
func appendItems(items []Value, value Value) []Value {
	if value.Kind() != Array {
		return append(items, value)
	}
	for item := range value.Elements() {
		items = append(items, item)
	}
	return items
}

func appendList(dst []byte, items []Value) []byte {
	dst = append(dst, '[')
	for i, item := range items {
		if i > 0 {
			dst = append(dst, ',')
		}
		dst = appendASCII(dst, item)
	}
	return append(dst, ']')
}

func appendCommand(dst []byte, command Command) []byte {
	dst = append(dst, `{"command":`...)
	if command == Emit || command == Ack { // The busy ones need no check.
		return append(append(append(dst, '"'), command...), '"')
	}
	return appendName(dst, string(command))
}

// appendMember appends `,"key":value` if the value is present.
func appendMember(dst []byte, key string, value Value) []byte {
	if len(value) == 0 {
		return dst
	}
	return appendASCII(appendKey(dst, key), value)
}

func appendKey(dst []byte, key string) []byte {
	return append(append(append(dst, ',', '"'), key...), '"', ':')
}

func appendInt(dst []byte, key string, n int) []byte {
	return strconv.AppendInt(appendKey(dst, key), int64(n), 10)
}
