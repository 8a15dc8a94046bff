// Package wire carries plain Go structs over Thrift, so that none need be generated.
//
// A field's tag is its Thrift id: `thrift:"3"`. The types are bool, int32, int64,
// string, []byte, slices, maps, structs and pointers to these. A nil pointer or
// interface is left out; every other field is sent, even if empty.
package wire

import (
	"context"
	"fmt"
	"reflect"
	"strconv"

	"github.com/apache/thrift/lib/go/thrift"
)

// Fields is a struct given by its field ids, as a call's arguments and results
// are. To read into it, its values must be pointers.
type Fields map[int16]any

// Write implements [thrift.TStruct].
func (f Fields) Write(ctx context.Context, p thrift.TProtocol) error {
	return writeStruct(ctx, p, f.values())
}

// Read implements [thrift.TStruct]. It skips the fields that f lacks.
func (f Fields) Read(ctx context.Context, p thrift.TProtocol) error {
	return readStruct(ctx, p, f.values())
}

type fieldValues map[int16]reflect.Value

func (f Fields) values() fieldValues {
	values := fieldValues{}
	for id, value := range f {
		if value != nil {
			values[id] = reflect.ValueOf(value)
		}
	}
	return values
}

func taggedFields(v reflect.Value) fieldValues {
	values := fieldValues{}
	for i := range v.NumField() {
		if id, err := strconv.ParseInt(v.Type().Field(i).Tag.Get("thrift"), 10, 16); err == nil {
			values[int16(id)] = v.Field(i)
		}
	}
	return values
}

func typeOf(t reflect.Type) thrift.TType {
	switch t.Kind() {
	case reflect.Pointer:
		return typeOf(t.Elem())
	case reflect.Bool:
		return thrift.BOOL
	case reflect.Int32:
		return thrift.I32
	case reflect.Int64:
		return thrift.I64
	case reflect.String:
		return thrift.STRING
	case reflect.Struct:
		return thrift.STRUCT
	case reflect.Map:
		return thrift.MAP
	case reflect.Slice:
		if t.Elem().Kind() == reflect.Uint8 {
			return thrift.STRING
		}
		return thrift.LIST
	}
	panic(fmt.Sprintf("wire: Thrift has no type for %s", t))
}
