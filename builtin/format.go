package builtin

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/ianaindex"
	"golang.org/x/text/encoding/unicode"

	"github.com/stormhost/stormhost/internal/text"
	"github.com/stormhost/stormhost/multilang"
)

// The values of the option "format".
const (
	formatText        = "text"
	formatJSONL       = "jsonl"
	formatDeadLetters = "dead-letters"
)

// reading is the options that [Lines] and [Dir] share.
type reading struct {
	Format    string
	Encoding  string
	KeepBlank bool
	Rate      float64
}

func (r reading) outputs(declared []string) []string {
	switch format := strings.ToLower(r.Format); {
	case format == formatJSONL:
		return nil
	case format == formatDeadLetters && len(declared) > 0:
		return declared
	}
	return []string{"line"}
}

// A format turns lines into tuples.
type format struct {
	reading
	encoding encoding.Encoding // nil for UTF-8
	fields   []string
	log      *slog.Logger

	buffer  []byte
	members []multilang.Value // of an object, by field
	warned  map[string]bool   // fields that an object has lacked
}

// compile checks the options.
func (r reading) compile() (*format, error) {
	f := &format{reading: r, warned: map[string]bool{}}
	f.Format = strings.ToLower(cmp.Or(r.Format, formatText))
	if !slices.Contains([]string{formatText, formatJSONL, formatDeadLetters}, f.Format) {
		return nil, fmt.Errorf("format must be text, jsonl or dead-letters, not %q", r.Format)
	}
	if !(r.Rate >= 0) {
		return nil, fmt.Errorf("rate must be a positive number of lines a second, not %v", r.Rate)
	}
	if r.Encoding == "" {
		return f, nil
	}
	// IANA's names come first, since to the web ASCII and latin1 mean windows-1252.
	pythonNames := map[string]string{"ascii": "us-ascii", "latin-1": "latin1", "utf-8-sig": "utf-8"}
	name := cmp.Or(pythonNames[strings.ToLower(r.Encoding)], r.Encoding)
	if f.encoding, _ = ianaindex.IANA.Encoding(name); f.encoding == nil {
		f.encoding, _ = htmlindex.Get(name)
	}
	switch f.encoding {
	case nil, encoding.Replacement:
		return nil, fmt.Errorf("encoding %q is unknown; use a name such as utf-8, utf-16le, latin1, windows-1252 or shift_jis", r.Encoding)
	case unicode.UTF8:
		f.encoding = nil
	}
	return f, nil
}

// declare sets the fields that tuples must have.
func (f *format) declare(fields []string) error {
	f.fields, f.members = fields, make([]multilang.Value, len(fields))
	switch {
	case f.Format == formatText && len(fields) > 1:
		return fmt.Errorf("a line of text is one value, but the outputs are %q; for JSON, set format to jsonl", fields)
	case f.Format != formatText && len(fields) == 0:
		return fmt.Errorf("format %s needs outputs, which name the values of each line", f.Format)
	}
	return nil
}

// tuple returns a line's values, which are valid until the next call, or nil
// for a line to skip.
func (f *format) tuple(line []byte, from *feed) (_ multilang.Value, err error) {
	isText := f.Format == formatText
	if len(bytes.TrimLeft(line, " \t\r")) == 0 && (!isText || !f.KeepBlank) {
		return nil, nil
	}
	if isText || !utf8.Valid(line) {
		if f.buffer, err = multilang.AppendString(append(f.buffer[:0], '['), line); err != nil {
			return nil, fmt.Errorf("%w; if the file has another encoding, such as windows-1252, set encoding", err)
		}
		f.buffer = append(f.buffer, ']')
		return f.buffer, nil
	}
	value, err := multilang.Parse(line)
	if err != nil {
		return nil, fmt.Errorf("the line is not JSON: %w", err)
	}
	if f.Format == formatDeadLetters {
		return f.fromDeadLetter(value)
	}
	switch value.Kind() {
	case multilang.Array:
		return f.fromArray(value)
	case multilang.Object:
		return f.fromObject(value, from)
	default:
		return nil, fmt.Errorf("the line is a JSON %s, not an object or an array", value.Kind())
	}
}

func (f *format) fromDeadLetter(letter multilang.Value) (multilang.Value, error) {
	for name, value := range letter.Members() {
		if string(name) == `"tuple"` && value.Kind() == multilang.Array {
			return f.fromArray(value)
		}
	}
	return nil, errors.New(`the line is not a dead letter: it has no array "tuple"`)
}

func (f *format) fromArray(array multilang.Value) (multilang.Value, error) {
	if n := array.Len(); n != len(f.fields) {
		return nil, fmt.Errorf("the line has %s, but the outputs are %q", text.Count(n, "value"), f.fields)
	}
	return array, nil
}

func (f *format) fromObject(object multilang.Value, from *feed) (multilang.Value, error) {
	clear(f.members)
	found := false
	for key, value := range object.Members() {
		name := key[1 : len(key)-1]
		if bytes.IndexByte(name, '\\') >= 0 {
			name = []byte(key.String())
		}
		for i, field := range f.fields {
			if field == string(name) {
				f.members[i], found = value, true
			}
		}
	}
	if !found {
		return nil, fmt.Errorf("the line has none of the outputs %q: %s", f.fields, text.EscapeLine(text.Clip(string(object), 200)))
	}
	f.buffer = append(f.buffer[:0], '[')
	for i, value := range f.members {
		if field := f.fields[i]; value == nil && !f.warned[field] {
			f.warned[field] = true
			f.log.Warn(fmt.Sprintf("%s:%d: the line has no %q; it is null here and wherever else it is missing", from.name, from.line, field))
		}
		raw, _ := value.MarshalJSON() // never fails
		f.buffer = append(append(f.buffer, raw...), ',')
	}
	f.buffer[len(f.buffer)-1] = ']'
	return f.buffer, nil
}
