package wire

import (
	"context"
	"fmt"
	"reflect"

	"github.com/apache/thrift/lib/go/thrift"
)

// read fills v with a value that the peer has announced as being of type sent.
func read(ctx context.Context, p thrift.TProtocol, sent thrift.TType, v reflect.Value) error {
	if want := typeOf(v.Type()); sent != want {
		return fmt.Errorf("got a Thrift %s in place of a %s", sent, want)
	}
	for v.Kind() == reflect.Pointer {
		if v.IsNil() {
			v.Set(reflect.New(v.Type().Elem()))
		}
		v = v.Elem()
	}
	var value any
	var err error
	switch sent {
	case thrift.STRUCT:
		return readStruct(ctx, p, taggedFields(v))
	case thrift.LIST:
		return readList(ctx, p, v)
	case thrift.MAP:
		return readMap(ctx, p, v)
	case thrift.BOOL:
		value, err = p.ReadBool(ctx)
	case thrift.I32:
		value, err = p.ReadI32(ctx)
	case thrift.I64:
		value, err = p.ReadI64(ctx)
	default:
		value, err = p.ReadString(ctx)
	}
	v.Set(reflect.ValueOf(value).Convert(v.Type()))
	return err
}

func readStruct(ctx context.Context, p thrift.TProtocol, fields fieldValues) error {
	if _, err := p.ReadStructBegin(ctx); err != nil {
		return err
	}
	for {
		_, sent, id, err := p.ReadFieldBegin(ctx)
		if err != nil {
			return err
		}
		if sent == thrift.STOP {
			return p.ReadStructEnd(ctx)
		}
		if v, known := fields[id]; known {
			err = read(ctx, p, sent, v)
		} else {
			err = p.Skip(ctx, sent)
		}
		if err != nil {
			return err
		}
		if err := p.ReadFieldEnd(ctx); err != nil {
			return err
		}
	}
}

// readList and readMap grow with what arrives, not with the size that is claimed.
func readList(ctx context.Context, p thrift.TProtocol, v reflect.Value) error {
	sent, size, err := p.ReadListBegin(ctx)
	if err != nil {
		return err
	}
	v.Set(reflect.MakeSlice(v.Type(), 0, 0))
	for range size {
		element := reflect.New(v.Type().Elem()).Elem()
		if err := read(ctx, p, sent, element); err != nil {
			return err
		}
		v.Set(reflect.Append(v, element))
	}
	return p.ReadListEnd(ctx)
}

func readMap(ctx context.Context, p thrift.TProtocol, v reflect.Value) error {
	sentKey, sentValue, size, err := p.ReadMapBegin(ctx)
	if err != nil {
		return err
	}
	v.Set(reflect.MakeMap(v.Type()))
	for range size {
		key, value := reflect.New(v.Type().Key()).Elem(), reflect.New(v.Type().Elem()).Elem()
		if err := read(ctx, p, sentKey, key); err != nil {
			return err
		}
		if err := read(ctx, p, sentValue, value); err != nil {
			return err
		}
		v.SetMapIndex(key, value)
	}
	return p.ReadMapEnd(ctx)
}
