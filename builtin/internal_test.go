package builtin

import (
	"bytes"
	"errors"
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stormhost/stormhost/multilang"
)

func FuzzKeysAreEqualAsValuesAre(f *testing.F) {
	seeds := []string{
		`"😀"`, `"\ud83d\ude00"`, `"\ud83d"`, `"\ude00\ud83d"`, `"\ufffd"`, `"\/"`, `"/"`, `"\""`, `"\\"`, `["a\",\"b"]`, `["a","b"]`,
		`0`, `-0`, `0.0`, `-0.0`, `1e2`, `100.0`, `100`, `"100"`, `9007199254740993`, `9007199254740992`, `1e999`, `Infinity`,
		`null`, `"null"`, `[]`, `[[]]`, `{}`, `{"a":1,"b":[2]}`, `{"b":[ 2 ],"\u0061":0,"a":1}`,
	}
	for i, a := range seeds {
		for _, b := range seeds[i:] {
			f.Add([]byte(a), []byte(b))
		}
	}
	f.Fuzz(func(t *testing.T, textA, textB []byte) {
		a, errA := multilang.Parse(textA)
		b, errB := multilang.Parse(textB)
		if errA != nil || errB != nil || !utf8.Valid(a) || !utf8.Valid(b) {
			t.Skip()
		}
		var k keyed[int]
		same := k.entry(a) == k.entry(b)
		// Decode turns a lone surrogate into U+FFFD, and NaN does not equal itself.
		if both := strings.ToLower(string(a) + string(b)); a.Kind() == multilang.String && b.Kind() == multilang.String {
			assert.Equal(t, slices.Equal(slices.Collect(a.Units()), slices.Collect(b.Units())), same)
		} else if !strings.Contains(both, "nan") && !strings.Contains(both, `\ud`) {
			assert.Equal(t, reflect.DeepEqual(a.Decode(), b.Decode()), same)
		}
	})
}

func TestKnownKeysDoNotAllocate(t *testing.T) {
	var k keyed[int]
	for _, text := range []string{`"word"`, `"\u00e9\ud83d\ude00"`, `17`, `0.5`, `[1,"a"]`} {
		v := multilang.Value(text)
		assert.Zero(t, testing.AllocsPerRun(10, func() { k.entry(v) }), text)
	}
}

func openText(t *testing.T, kind string, text []byte) *feed {
	path := filepath.Join(t.TempDir(), "in")
	require.NoError(t, os.WriteFile(path, text, 0o600))
	format, err := reading{Format: kind}.compile()
	require.NoError(t, err)
	format.log = slog.New(slog.DiscardHandler)
	require.NoError(t, format.declare([]string{"a"}))
	f, err := openFeed(path, format, nil)
	require.NoError(t, err)
	t.Cleanup(f.close)
	return f
}

func TestLinesDoNotAllocate(t *testing.T) {
	for _, kind := range []string{formatText, formatJSONL} {
		f := openText(t, kind, bytes.Repeat([]byte(`{"a":"é", "b":[1]}`+"\r\n"), 2000))
		assert.Zero(t, testing.AllocsPerRun(1000, func() {
			if tuple, _ := f.next(); tuple == nil {
				t.Fatal("no tuple")
			}
		}), kind)
	}
}

func FuzzAnyFileGivesValidTuplesOrALocatedError(f *testing.F) {
	for _, seed := range []string{"a\r\n\nb", "\ufeff[1]\n", "\xff\xfea\x00", "\x1f\x8b\x08", `{"a":{"tuple":[1]}}`, `{"tuple":[NaN]}`} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		for _, kind := range []string{formatText, formatJSONL, formatDeadLetters} {
			feed := openText(t, kind, text)
			tuple, err := feed.next()
			for ; err == nil; tuple, err = feed.next() {
				_, invalid := multilang.Parse(tuple)
				require.NoError(t, invalid)
				require.True(t, utf8.Valid(tuple))
				require.Equal(t, 1, tuple.Len())
			}
			if !errors.Is(err, io.EOF) {
				require.Regexp(t, `in:\d+: `, err.Error())
			}
		}
	})
}
