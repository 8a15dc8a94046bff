package multilang_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stormhost/stormhost/multilang"
)

func Example() {
	child := strings.NewReader(`{"command": "emit", "id": 7, "tuple": ["café", 1.0]}` + "\nend\n")
	var m multilang.Message
	if err := multilang.NewReader(child).ReadMessage(&m); err != nil {
		fmt.Println(err)
	}
	next := multilang.Input{ID: multilang.Value(`"1"`), Component: "menu", Stream: "default", Task: 3, Tuple: m.Tuple}
	os.Stdout.Write(next.Append(nil))
	// Output:
	// {"id":"1","comp":"menu","stream":"default","task":3,"tuple":["caf\u00e9", 1.0]}
	// end
}

func TestMessagesRoundTrip(t *testing.T) {
	for _, frame := range []string{
		`{"pid":4711}`,
		`{"pid":1,"stormhost":{"cleanup":true}}`,
		`{"command":"emit","id":0,"tuple":[18446744073709551617]}`,
		`{"command":"emit","stream":"s","task":4,"anchors":["1","2"],"need_task_ids":false,"tuple":[]}`,
		`{"command":"ack","id":"-61"}`,
		`{"command":"sync","idle":true}`,
		`{"command":"log","msg":"a\nb \u00e9","level":4}`,
		`{"command":"error","msg":"oops"}`,
		`{"command":"metrics","name":"n","params":2.5}`,
	} {
		var m multilang.Message
		require.NoError(t, m.Parse([]byte(frame)))
		assert.Equal(t, frame+"\nend\n", string(m.Append(nil)))
	}
}

func TestInputsRoundTrip(t *testing.T) {
	for _, frame := range []string{
		`{"id":"8","comp":"__system","stream":"__heartbeat","task":-1,"tuple":[]}`,
		`{"id":"2","comp":"a","stream":"default","task":3,"tuple":["\ud800",NaN]}`,
		`{"command":"next","id":""}`,
		`{"command":"next","count":16}`,
		`{"command":"fail","id":{"k":[1]}}`,
		`{"command":"ack","ids":[0,"0",[1]]}`,
		`[2,5]`,
		`[]`,
	} {
		var in multilang.Input
		require.NoError(t, in.Parse([]byte(frame)))
		assert.Equal(t, frame+"\nend\n", string(in.Append(nil)))
	}
}

func TestWhoWaitsForTaskIDs(t *testing.T) {
	for frame, want := range map[string]bool{
		`{"command":"emit"}`: true,
		`{"command":"emit","task":0,"need_task_ids":null}`: true,
		`{"command":"emit","need_task_ids":false}`:         false,
		`{"command":"emit","task":3,"need_task_ids":true}`: false,
	} {
		var m multilang.Message
		require.NoError(t, m.Parse([]byte(frame)))
		assert.Equal(t, want, m.WantsTaskIDs(), frame)
	}
}

func TestBadMessagesNameTheirFault(t *testing.T) {
	for frame, want := range map[string]string{
		`{"command":"emit","tuple":"word"}`: `"tuple" must be a JSON array, not a JSON string`,
		`{"command":"emit","task":"x"}`:     `"task" must be an integer`,
		`{"tuple":[]}`:                      `neither "command" nor "pid"`,
		`[1]`:                               "not a JSON object",
	} {
		assert.ErrorContains(t, new(multilang.Message).Parse([]byte(frame)), want)
	}
}

func TestHandshakeRoundTrips(t *testing.T) {
	sent := multilang.Handshake{
		PidDir: "/tmp/é", Conf: map[string]any{"n": int64(1), "f": 1.0}, Extension: true,
		Context: multilang.Context{
			TaskID: 2, Tasks: map[int]string{2: "a"},
			Sources: map[string]map[string]multilang.Grouping{"s": {"default": {Type: "FIELDS", Fields: []string{}}}},
		},
	}
	frame, err := sent.Append(nil)
	require.NoError(t, err)
	assert.Contains(t, string(frame), `{"fields":[],"type":"FIELDS"}`)
	var got multilang.Handshake
	require.NoError(t, got.Parse(frame[:len(frame)-len("\nend\n")]))
	assert.Equal(t, sent, got)
}
