// Package kafka has a spout that reads from Apache Kafka and a bolt that writes
// to it. Both deliver at least once. Like those of package builtin, each is a
// struct of options that is a component.
//
// JSON has no form for bytes. So the spout emits a key or value that is not
// UTF-8 as the object {"$base64": "..."}, and the bolt writes such an object as
// the bytes that it stands for.
package kafka

import (
	"strings"
	"unicode"

	"github.com/stormhost/stormhost/builtin"
)

// Kinds returns the spout and the bolt, which are both named "kafka".
func Kinds() []builtin.Kind {
	return []builtin.Kind{
		{Name: "kafka", IsSpout: true, New: func() builtin.Options { return new(Spout) }},
		{Name: "kafka", New: func() builtin.Options { return new(Bolt) }},
	}
}

// A List holds names. As text they have commas or spaces between them.
type List []string

// MarshalText implements [encoding.TextMarshaler].
func (l List) MarshalText() ([]byte, error) { return []byte(strings.Join(l, ",")), nil }

// UnmarshalText implements [encoding.TextUnmarshaler].
func (l *List) UnmarshalText(text []byte) error {
	*l = List{string(text)}.names()
	return nil
}

func (l List) names() []string {
	return strings.FieldsFunc(strings.Join(l, ","), func(r rune) bool { return r == ',' || unicode.IsSpace(r) })
}
