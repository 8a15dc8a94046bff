package multilang_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stormhost/stormhost/multilang"
)

// transcript returns what a host makes of a child's stdout: the messages, written
// back out, and the words of the stray text.
func transcript(src io.Reader) (messages []string, stray string, err error) {
	var printed []byte
	r := multilang.NewReader(src)
	r.Stray = func(text []byte) { printed = append(printed, text...) }
	for m := new(multilang.Message); ; messages = append(messages, strings.TrimSuffix(string(m.Append(nil)), "\nend\n")) {
		if err = r.ReadMessage(m); err != nil {
			if errors.Is(err, io.EOF) {
				err = nil
			}
			return messages, strings.Join(strings.Fields(string(printed)), ""), err
		}
	}
}

const syncFrame = `{"command":"sync"}`

func TestReaderToleratesWhatChildrenWrite(t *testing.T) {
	for name, c := range map[string]struct{ stdout, stray string }{
		"clean":          {syncFrame + "\nend\n", ""},
		"CRLF":           {syncFrame + "\r\nend\r\n", ""},
		"blank lines":    {"\n\n" + syncFrame + "\n\nend\n\n", ""},
		"several lines":  {"{\n  \"command\":\n  \"sync\"\n}\nend\n", ""},
		"null members":   {`{"command":"sync","id":null,"task":null}` + "\nend\n", ""},
		"print before":   {"debug\n" + syncFrame + "\nend\n", "debug"},
		"print glued on": {"debug" + syncFrame + "\nend\n", "debug"},
		"printed dict":   {"{'a': \"}\n" + syncFrame + "\nend\n", `{'a':"}`},
		"printed JSON":   {`{"a": 1}` + "\n" + syncFrame + "\nend\n", `{"a":1}`},
		"printed end":    {"end\n" + syncFrame + "\nend\n", ""},
		"print between":  {syncFrame + "\ndebug\nend\n", "debug"},
		"last words":     {syncFrame + "\nend\nExiting", "Exiting"},
	} {
		messages, stray, err := transcript(strings.NewReader(c.stdout))
		require.NoError(t, err, name)
		assert.Equal(t, []string{syncFrame}, messages, name)
		assert.Equal(t, c.stray, stray, name)
	}
}

func TestReaderLimits(t *testing.T) {
	emit := func(tuple string) io.Reader {
		return strings.NewReader(`{"command":"emit","tuple":` + tuple + "}\nend\n")
	}
	nested := func(n int) string { return strings.Repeat("[", n) + strings.Repeat("]", n) }

	_, _, err := transcript(emit(nested(multilang.MaxDepth - 1)))
	require.NoError(t, err)
	_, _, err = transcript(emit(nested(multilang.MaxDepth)))
	require.ErrorIs(t, err, multilang.ErrTooDeep)
	_, _, err = transcript(emit(`["` + strings.Repeat("x", multilang.MaxFrameSize) + `"]`))
	require.ErrorIs(t, err, multilang.ErrFrameTooLarge)

	var broken *multilang.FrameError
	_, _, err = transcript(emit(`[1,]`))
	require.ErrorAs(t, err, &broken)
	assert.Contains(t, err.Error(), `want a value, got "]}"`)
}

// splitReader returns its text in pieces of random sizes.
type splitReader struct {
	text   []byte
	random *rand.Rand
}

func (r *splitReader) Read(b []byte) (int, error) {
	if len(r.text) == 0 {
		return 0, io.EOF
	}
	n := copy(b, r.text[:1+r.random.IntN(min(len(r.text), 40))])
	r.text = r.text[n:]
	return n, nil
}

func TestAStreamReadsTheSameWhereverItIsSplit(t *testing.T) {
	pieces := []string{
		syncFrame + "\nend\n", syncFrame + "\r\nend\r\n", "\n", "print\n", "glued", "end\n", "the end\n", "{\n",
		`the "command" is` + "\n", `{"deep":` + strings.Repeat("[", 2000) + "\nend\n",
		`{"command":"emit","tuple":["end","\nend\n","é😀",NaN],"anchors":"4"}` + "\nend\n",
		`{"command":"emit","anchors":["4"],"tuple":["a"]}` + "\nend\n", `{"command":"emit","anchors":["4"],"tuple":[1,[2]]}` + "\nend\n",
		`{"command":"emit","anchors":["4"],"tuple":["a"],"stream":"s"}` + "\nend\n",
		"{\"command\":\n\"ack\",\n\"id\":\"2\"}\nend\n",
		`{"command":"log","msg":"` + strings.Repeat("long ", 2000) + "\"}\nend\n",
	}
	for seed := range uint64(200) {
		random := rand.New(rand.NewPCG(seed, 0))
		var stream []byte
		for range random.IntN(12) {
			stream = append(stream, pieces[random.IntN(len(pieces))]...)
		}
		want := fmt.Sprint(transcript(bytes.NewReader(stream)))
		require.Equal(t, want, fmt.Sprint(transcript(&splitReader{stream, random})), "seed %d", seed)
		require.Equal(t, want, fmt.Sprint(transcript(iotest.OneByteReader(bytes.NewReader(stream)))), "seed %d", seed)
	}
}

func FuzzReader(f *testing.F) {
	f.Add([]byte("x" + syncFrame + "\r\nend\n" + `{"command":"emit","tuple":[1,{"a":"\u00e9"}],"anchors":["1"],"task":3}` + "\nend\n"))
	f.Add([]byte("\"command\"\nend\n0"))
	f.Add([]byte(`{"command":"a\n\"b"}` + "\nend\n"))
	f.Add([]byte("{\"pid\": 7}\nend\n{\"command\":\"log\",\"msg\":\"a\nb\"}\nend\nend\n{"))
	f.Fuzz(func(t *testing.T, stream []byte) {
		whole, _, wholeErr := transcript(bytes.NewReader(stream))
		split, _, splitErr := transcript(iotest.OneByteReader(bytes.NewReader(stream)))
		require.Equal(t, whole, split)
		require.Equal(t, wholeErr == nil, splitErr == nil)
		for _, message := range whole {
			require.NotContains(t, message, "\n")
			require.NoError(t, new(multilang.Message).Parse([]byte(message)))
		}
	})
}
