package yamlfile

import (
	"reflect"
	"strings"
)

// An Origin that is embedded in a struct keeps the node that it was decoded from.
type Origin struct{ Node *Node }

// A field is one key of a struct.
type field struct {
	key   string
	index []int
	typ   reflect.Type
	tag   reflect.StructTag
}

func (f field) required() bool { return f.tag.Get("required") == "true" }

func (f field) choices() []string {
	return strings.FieldsFunc(f.tag.Get("enum"), func(r rune) bool { return r == ',' })
}

// fieldsOf lists the keys of a struct type. A field with no yaml tag has none,
// unless it is an embedded struct, whose fields then count.
func fieldsOf(t reflect.Type) []field {
	var fields []field
	for f := range t.Fields() {
		key, option, _ := strings.Cut(f.Tag.Get("yaml"), ",")
		switch {
		case key == "" && f.Type.Kind() == reflect.Struct && (f.Anonymous || option == "inline"):
			for _, inner := range fieldsOf(f.Type) {
				inner.index = append([]int{f.Index[0]}, inner.index...)
				fields = append(fields, inner)
			}
		case key != "" && key != "-":
			fields = append(fields, field{key, f.Index, f.Type, f.Tag})
		}
	}
	return fields
}
