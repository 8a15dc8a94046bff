package wire

import (
	"context"
	"testing"

	"github.com/apache/thrift/lib/go/thrift"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

type key struct {
	Name string `thrift:"1"`
}

type everything struct {
	Flag     bool             `thrift:"1"`
	Small    int32            `thrift:"2"`
	Large    int64            `thrift:"3"`
	Bytes    []byte           `thrift:"4"`
	Lists    map[key][]string `thrift:"5"`
	Optional *key             `thrift:"513"`
	Absent   *int32           `thrift:"6"`
}

var sample = everything{true, -2, 1 << 40, []byte{0, 255}, map[key][]string{{"k"}: {"é", ""}}, &key{"x"}, nil}

func encode(t testing.TB, fields Fields) []byte {
	t.Helper()
	data, err := thrift.NewTSerializer().Write(t.Context(), fields)
	require.NoError(t, err)
	return data
}

func decode(data []byte, fields Fields) error {
	return thrift.NewTDeserializer().Read(context.Background(), fields, data)
}

func TestBytesAreThoseOfTheBinaryProtocol(t *testing.T) {
	want := []byte{
		12, 0, 1, 11, 0, 1, 0, 0, 0, 1, 'a', 0, // a struct with a string
		15, 0, 2, 11, 0, 0, 0, 0, // a nil list is sent, as an empty one
		0,
	}
	assert.Equal(t, want, encode(t, Fields{1: key{"a"}, 2: []string(nil), 3: (*key)(nil), 4: nil}))
}

func TestRoundTrip(t *testing.T) {
	var got everything
	require.NoError(t, decode(encode(t, Fields{0: sample}), Fields{0: &got}))
	assert.Equal(t, sample, got)
}

func TestUnknownFieldsAreSkipped(t *testing.T) {
	var got struct {
		Optional key `thrift:"513"`
	}
	require.NoError(t, decode(encode(t, Fields{0: sample, 1: sample}), Fields{1: &got}))
	assert.Equal(t, "x", got.Optional.Name)
}

func TestAnotherTypeIsAnError(t *testing.T) {
	assert.ErrorContains(t, decode(encode(t, Fields{1: "7"}), Fields{1: new(int32)}), "STRING in place of a I32")
}

func FuzzRead(f *testing.F) {
	f.Add(encode(f, Fields{0: sample}))
	f.Add([]byte{12, 0, 0, 13, 0, 5, 12, 15, 0, 255, 255, 255})
	f.Fuzz(func(t *testing.T, data []byte) {
		var first, second everything
		if decode(data, Fields{0: &first}) != nil {
			return
		}
		again := encode(t, Fields{0: first})
		require.NoError(t, decode(again, Fields{0: &second}))
		assert.Len(t, encode(t, Fields{0: second}), len(again))
	})
}
