package wire

import (
	"context"
	"errors"
	"maps"
	"reflect"
	"slices"

	"github.com/apache/thrift/lib/go/thrift"
)

func write(ctx context.Context, p thrift.TProtocol, v reflect.Value) error {
	v = reflect.Indirect(v)
	switch typeOf(v.Type()) {
	case thrift.BOOL:
		return p.WriteBool(ctx, v.Bool())
	case thrift.I32:
		return p.WriteI32(ctx, int32(v.Int()))
	case thrift.I64:
		return p.WriteI64(ctx, v.Int())
	case thrift.STRUCT:
		return writeStruct(ctx, p, taggedFields(v))
	case thrift.LIST:
		return writeList(ctx, p, v)
	case thrift.MAP:
		return writeMap(ctx, p, v)
	}
	if v.Kind() == reflect.String {
		return p.WriteString(ctx, v.String())
	}
	return p.WriteBinary(ctx, v.Bytes())
}

func writeStruct(ctx context.Context, p thrift.TProtocol, fields fieldValues) error {
	err := p.WriteStructBegin(ctx, "")
	for _, id := range slices.Sorted(maps.Keys(fields)) {
		if v := fields[id]; v.Kind() != reflect.Pointer || !v.IsNil() {
			err = errors.Join(err, p.WriteFieldBegin(ctx, "", typeOf(v.Type()), id), write(ctx, p, v), p.WriteFieldEnd(ctx))
		}
	}
	return errors.Join(err, p.WriteFieldStop(ctx), p.WriteStructEnd(ctx))
}

func writeList(ctx context.Context, p thrift.TProtocol, v reflect.Value) error {
	err := p.WriteListBegin(ctx, typeOf(v.Type().Elem()), v.Len())
	for i := range v.Len() {
		err = errors.Join(err, write(ctx, p, v.Index(i)))
	}
	return errors.Join(err, p.WriteListEnd(ctx))
}

func writeMap(ctx context.Context, p thrift.TProtocol, v reflect.Value) error {
	err := p.WriteMapBegin(ctx, typeOf(v.Type().Key()), typeOf(v.Type().Elem()), v.Len())
	for key, value := range v.Seq2() {
		err = errors.Join(err, write(ctx, p, key), write(ctx, p, value))
	}
	return errors.Join(err, p.WriteMapEnd(ctx))
}
