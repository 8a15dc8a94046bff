package nimbus

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// These have the shape of the traces that Storm 2.8.3 records.
const (
	frames      = "\n\tat org.apache.storm.utils.Utils$1.run(Utils.java:413)\n\t... 1 more"
	closedTrace = "java.io.IOException: Stream closed" + frames + "\n"
)

func reported(message string) string {
	return "java.lang.Exception: Shell Process Exception: " + message + "\n" + frames + "\n"
}

func brokenPipe(stderr string) string {
	return "java.lang.RuntimeException: org.apache.storm.multilang.NoOutputException: " +
		"Pipe to subprocess seems to be broken! No output read.\nSerializer Exception:\n" + stderr + "\n" + frames + "\n"
}

func exited(code, cause string) string {
	return "java.lang.RuntimeException: pid:633, name:b exitCode:" + code + ", errorString: " + frames + "\nCaused by: " + cause
}

func records(traces ...string) (all []errorInfo) {
	for _, trace := range traces {
		all = append(all, errorInfo{Trace: trace, Time: 100, Host: "a", Port: 6700})
	}
	return all
}

func TestTheChildsOwnWordsAreFound(t *testing.T) {
	const python = "Traceback (most recent call last):\n  File \"b.py\", line 3\nKeyError: 'boom'"
	const node = "/b.js:1\nthrow x\n^\n\nTypeError: bad\n    at Object.<anonymous> (/b.js:1:7)\n\nNode.js v22.1.0"
	for _, c := range []struct {
		traces        []string
		died          bool
		cause, detail string
	}{
		{[]string{reported(python)}, false, "KeyError: 'boom'", python},
		{[]string{brokenPipe(""), closedTrace, exited("0", closedTrace), reported(python)}, true, "KeyError: 'boom'", python},
		{[]string{exited("1", brokenPipe(node))}, true, "TypeError: bad", node},
		{[]string{brokenPipe("sh: exec: ruby: not found")}, true, "sh: exec: ruby: not found", "sh: exec: ruby: not found"},
		{[]string{exited("3", brokenPipe(""))}, true, "exit status 3", ""},
		{[]string{exited("-1", "java.lang.RuntimeException: subprocess heartbeat timeout"+frames)}, true, "subprocess heartbeat timeout", ""},
		{[]string{closedTrace}, true, "it closed its pipes without a word", ""},
	} {
		e := lastError("b", records(c.traces...))
		assert.Equal(t, ChildError{"b", "a:6700", e.Time, c.died, c.cause, c.detail}, *e)
	}
}

func TestAnOldErrorDoesNotExplainANewOne(t *testing.T) {
	all := records(exited("9", brokenPipe("")), reported("long ago"))
	all[1].Time -= 60
	assert.Equal(t, "exit status 9", lastError("b", all).Cause)
}

func TestBystandersAreNotBlamed(t *testing.T) {
	death := firstDeath(map[string][]errorInfo{
		"a": records(exited("143", closedTrace)),
		"b": records(reported("survived")),
		"c": records(brokenPipe("guilty")),
	})
	require.NotNil(t, death)
	assert.Equal(t, `"c" died on a:6700: guilty`, death.Error())
}

func FuzzLastError(f *testing.F) {
	f.Add(exited("1", brokenPipe("a\nb")), reported("c"))
	f.Fuzz(func(t *testing.T, a, b string) {
		cause := lastError("b", records(a, b)).Cause
		assert.NotEmpty(t, cause)
		assert.NotContains(t, cause, "\n")
	})
}
