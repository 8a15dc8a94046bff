package yamlfile

import (
	"encoding"
	"reflect"
	"strings"
	"time"

	"github.com/stormhost/stormhost/internal/text"
)

// A Decoder is a type that has several spellings, and so decodes itself. It
// should be a [Describer] too.
type Decoder interface {
	DecodeYAML(n *Node) Mistakes
}

// Decode stores n in what target points to, and returns every mistake. It
// skips what is wrong and fills in the rest. An unknown or repeated key is a
// mistake; a key with no value, or a nil n, leaves the target as it is.
//
// Any scalar fits a string, as it is written. A *Node takes the node unchecked.
func Decode(n *Node, target any) Mistakes { return DecodeAs("this", n, target) }

// DecodeAs is [Decode] for a value that messages call by a name.
func DecodeAs(name string, n *Node, target any) Mistakes {
	var ms Mistakes
	if n != nil {
		ms.decode(n, reflect.ValueOf(target).Elem(), field{key: name})
	}
	return ms
}

func (ms *Mistakes) decode(n *Node, v reflect.Value, f field) {
	switch target := v.Addr().Interface().(type) {
	case **Node:
		*target = n
		return
	case *any:
		*target = n.valueOf(ms)
		return
	}
	if n.Kind == Null || !ms.filled(n) {
		return
	}
	if v.Kind() == reflect.Pointer {
		if v.IsNil() {
			v.Set(reflect.New(v.Type().Elem()))
		}
		v = v.Elem()
	}
	if want := ms.store(n, v, f); want != "" {
		ms.Add(n, "%s must be %s, not %s%s", f.key, want, n.Describe(), text.Suggest(n.Text, f.choices()))
	}
}

// store returns what n should have been, or "" if it fits.
func (ms *Mistakes) store(n *Node, v reflect.Value, f field) string {
	switch target := v.Addr().Interface().(type) {
	case Decoder:
		*ms = append(*ms, target.DecodeYAML(n)...)
		return ""
	case *time.Duration:
		d, err := time.ParseDuration(n.Text)
		if err != nil || d < 0 {
			return "a time with its unit, such as 500ms or 2s"
		}
		*target = d
		return ""
	case encoding.TextUnmarshaler:
		if n.Collection().Kind != Scalar && v.Kind() == reflect.Slice {
			break // It may be written out as a list too.
		} else if n.Kind != Scalar {
			return "text"
		}
		if err := target.UnmarshalText([]byte(n.Text)); err != nil {
			ms.Add(n, "%s: %v", f.key, err)
		}
		return ""
	}
	switch v.Kind() {
	case reflect.Struct:
		return ms.storeStruct(n.Collection(), v)
	case reflect.Map:
		return ms.storeMap(n.Collection(), v)
	case reflect.Slice:
		return ms.storeList(n.Collection(), v, f)
	case reflect.String:
		return storeString(n, v, f)
	case reflect.Bool:
		b, ok := resolve(strings.ToLower(n.Text), true).(bool)
		if !ok {
			return "true or false"
		}
		v.SetBool(b)
		return ""
	}
	return storeNumber(n, v, f)
}
