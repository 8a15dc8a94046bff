package builtin_test

import (
	"os"
	"strings"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stormhost/stormhost/builtin"
	"github.com/stormhost/stormhost/internal/testenv"
	"github.com/stormhost/stormhost/multilang"
	"github.com/stormhost/stormhost/topology"
)

// raw returns a spout of values as they are written.
func raw(values ...string) topology.Component {
	list := make([]any, len(values))
	for i, value := range values {
		list[i] = multilang.Value(value)
	}
	return builtin.Values(list...)
}

func counting(t *testing.T, spout, counter, sink topology.Component) *rig {
	r := newRig(t, spout, counter)
	r.topology.Node("out").Streams[topology.DefaultStream] = []string{"word", "count"}
	r.topology.Bolt("sink", sink).Global("out")
	return r
}

func TestCountAndReport(t *testing.T) {
	words := raw(`"é"`, `10`, `"\u00e9"`, `"a\tb"`, `9`, `1.0`, `1e0`, `1`, `"1"`, `{"a":1,"b":2}`, `{"b":2, "a":1}`, `"\u001b[2J"`)
	r := counting(t, words, &builtin.Count{}, &builtin.Report{})
	assert.Equal(t, "1\t1\n1e0\t2\n9\t1\n10\t1\n\\x1b[2J\t1\n1\t1\na\\tb\t1\n{\"b\":2, \"a\":1}\t2\né\t2\n", r.output())
}

func TestCountAnchorsWhatItEmits(t *testing.T) {
	r := counting(t, builtin.Values("a", "b"), &builtin.Count{}, failing("b"))
	r.host.Retries = -1
	require.Error(t, r.run())
	assert.EqualValues(t, 1, r.spoutStats().Acked)
}

func TestStandInsAndTicks(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := counting(t, &builtin.TestWords{}, &builtin.TestWordCounter{}, &builtin.Report{})
		r.topology.Bolt("log", &builtin.LogInfo{}).Shuffle("in")
		r.topology.Bolt("print", &builtin.Print{}).Shuffle("in")
		r.topology.Config[topology.KeyTickPeriod] = 1
		r.host.For = 3050 * time.Millisecond
		assert.Regexp(t, `\A(\["[a-z]+"\]\n){30}((nathan|mike|jackson|golda|bertels)\t\d+\n)+\z`, r.output())
		assert.Equal(t, 30, strings.Count(r.log.String(), "source=in"))
	})
}

func TestValuesAreDealtOut(t *testing.T) {
	r := newRig(t, builtin.Values(1, 2, 3, 4, 5), printText())
	r.topology.Node("in").Parallelism = 3
	assert.ElementsMatch(t, strings.Fields("1 2 3 4 5"), strings.Fields(r.output()))
}

func TestPrintKeepsTextAsText(t *testing.T) {
	const hostile = "a\tb\n\x1b\u009b\u202eé"
	assert.Equal(t, `["a\tb\n\u001b\u009b\u202eé"]`+"\n", newRig(t, builtin.Values(hostile), &builtin.Print{}).output())
	assert.Equal(t, "a\tb"+`\n\x1b\u009b\u202eé`+"\n", newRig(t, builtin.Values(hostile), printText()).output())
	assert.Equal(t, `a\tb`+"\t[1]\n", newRig(t, builtin.Values([]any{"a\tb", []any{1}}), printText(), "a", "b").output())
}

func TestPrintAppendsOnALineOfItsOwn(t *testing.T) {
	dir := t.TempDir()
	path := write(t, dir, "out", `["cut of`)
	printer := &builtin.Print{Path: "out"}
	require.NoError(t, printer.Prepare(dir))
	for range 2 {
		assert.Empty(t, newRig(t, builtin.Values(1), printer).output())
	}
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	assert.Equal(t, "[\"cut of\n[1]\n[1]\n", string(text))
}

type fullDisk struct{}

func (fullDisk) Write([]byte) (int, error) { return 0, syscall.ENOSPC }

func TestAFailedWriteEndsTheRunAndAcksNothing(t *testing.T) {
	r := newRig(t, builtin.Values(1, 2), &builtin.Print{})
	r.host.Stdout = fullDisk{}
	require.ErrorIs(t, r.run(), syscall.ENOSPC)
	assert.Zero(t, r.spoutStats().Acked)

	r = newRig(t, builtin.Values(1, 2), &builtin.Report{})
	r.host.Stdout = fullDisk{}
	assert.ErrorIs(t, r.run(), syscall.ENOSPC)
}

// A terminal keeps the last frame, four lines high.
type terminal struct {
	testenv.Buffer
	frame []string
}

func (s *terminal) Live(render func(width, height int) []string) func() {
	return func() { s.frame = render(80, 4) }
}

func TestReportOnATerminal(t *testing.T) {
	r := counting(t, builtin.Values("a", "zebra", "日本", "zebra", "日本", "日本"), &builtin.Count{}, &builtin.Report{})
	screen := new(terminal)
	r.host.Stdout = screen
	r.output()
	assert.Equal(t, []string{"word   count", "日本       3", "zebra      2", "... and 1 more"}, screen.frame)
	assert.Equal(t, "word   count\na          1\nzebra      2\n日本       3\n", screen.String())
}
