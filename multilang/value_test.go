package multilang_test

import (
	"bytes"
	"encoding/json"
	"math"
	"math/big"
	"slices"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stormhost/stormhost/multilang"
)

func TestValuesSurviveDecodingAndEncoding(t *testing.T) {
	for _, text := range []string{
		`null`, `true`, `0`, `-7`, `1.0`, `-0.0`, `0.30000000000000004`, `1e+16`, `5e-324`, `NaN`, `-Infinity`,
		`170141183460469231731687303715884105731`, `"a\"\\\n😀"`, `[1,[],{"a":{"b":null},"c":"d"}]`,
	} {
		value, err := multilang.Parse([]byte(text))
		require.NoError(t, err, text)
		again, err := multilang.Encode(value.Decode())
		require.NoError(t, err, text)
		assert.Equal(t, text, string(again))
	}
}

func TestDecodeKeepsNumbersExact(t *testing.T) {
	huge, _ := new(big.Int).SetString("9223372036854775808", 10)
	assert.Equal(t, []any{int64(9007199254740993), huge, 1.0, math.Inf(1)},
		multilang.Value(`[9007199254740993, 9223372036854775808, 1.0, 1e400]`).Decode())
}

func TestElementsEndAtTheFirstUnescapedQuote(t *testing.T) {
	want := []multilang.Value{[]byte(`""`), []byte(`"\\"`), []byte(`"\",\""`), []byte(`"\\\"]"`), []byte(`{"\\\\":"\"}"}`)}
	list := multilang.Value(`["","\\","\",\"","\\\"]",{"\\\\":"\"}"}]`)
	assert.Equal(t, want, slices.Collect(list.Elements()))
}

func TestUnitsKeepALoneSurrogate(t *testing.T) {
	assert.Equal(t, []uint16{0xd800, 0xd83d, 0xde00, '\n'}, slices.Collect(multilang.Value(`"\ud800😀\n"`).Units()))
}

func TestEncodeRefusesWhatJSONCannotCarry(t *testing.T) {
	loop := []any{nil}
	loop[0] = loop
	for _, value := range []any{"\xff", make(chan int), loop} {
		_, err := multilang.Encode(value)
		assert.Error(t, err, "%T", value)
	}
}

// FuzzScanner compares the scanner with encoding/json, where both are strict.
func FuzzScanner(f *testing.F) {
	for _, seed := range []string{`[1,-2.5e+3,"a\u00e9\n",{"k":[true,null]}]`, `{"a":1,}`, `01`, `"\x"`, "[\n1 ,\t\"a\tb\"]", `[NaN,-Infinity]`} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		value, err := multilang.Parse(text)
		if json.Valid(text) && utf8.Valid(text) && len(text) < 2*multilang.MaxDepth {
			require.NoError(t, err)
		}
		if err != nil {
			return
		}
		require.NotContains(t, string(value), "\n")
		if !bytes.Contains(value, []byte("NaN")) && !bytes.Contains(value, []byte("Infinity")) {
			require.True(t, json.Valid(value), "%q", value)
		}
		require.Len(t, slices.Collect(value.Elements()), value.Len())
		for element := range value.Elements() {
			_, err := multilang.Parse(element)
			require.NoError(t, err)
		}
		if value.Kind() == multilang.String {
			var want string
			require.NoError(t, json.Unmarshal(value, &want))
			require.Equal(t, want, value.String())
		}
		value.Decode()
	})
}
