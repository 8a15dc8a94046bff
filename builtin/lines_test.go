package builtin_test

import (
	"bytes"
	"compress/gzip"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stormhost/stormhost/builtin"
	"github.com/stormhost/stormhost/internal/testenv"
	"github.com/stormhost/stormhost/topology"
)

func zip(text string) string {
	var zipped bytes.Buffer
	w := gzip.NewWriter(&zipped)
	_, _ = w.Write([]byte(text)) // A buffer cannot fail.
	_ = w.Close()
	return zipped.String()
}

func TestLinesReadsFilesAsPeopleSaveThem(t *testing.T) {
	for name, c := range map[string]struct{ text, encoding string }{
		"clean":             {text: "é\nb\n"},
		"no last newline":   {text: "é\nb"},
		"CRLF":              {text: "é\r\nb\r\n"},
		"byte order mark":   {text: "\ufeffé\nb\n"},
		"blank lines":       {text: "\n\r\né\n \t\nb\n\n"},
		"gzip":              {text: zip("\ufeffé\r\nb")},
		"gzip in two parts": {text: zip("é\n") + zip("b\n")},
		"UTF-16LE, marked":  {text: "\xff\xfe\xe9\x00\r\x00\n\x00b\x00"},
		"UTF-16BE, marked":  {text: "\xfe\xff\x00\xe9\x00\n\x00b"},
		"UTF-16LE":          {text: "\xe9\x00\n\x00b\x00", encoding: "UTF-16LE"},
		"latin1":            {text: "\xe9\nb\n", encoding: "latin1"},
		"cp1252":            {text: "\xe9\nb\n", encoding: "cp1252"},
		"utf8":              {text: "é\nb\n", encoding: "utf8"},
		"the mark wins":     {text: "\ufeffé\nb\n", encoding: "latin1"},
	} {
		t.Run(name, func(t *testing.T) {
			lines := &builtin.Lines{Path: write(t, t.TempDir(), "in", c.text), Encoding: c.encoding}
			assert.Equal(t, "[\"é\"]\n[\"b\"]\n", newRig(t, lines, &builtin.Print{}).output())
		})
	}
}

func TestLinesKeepsWhatIsInALine(t *testing.T) {
	long := strings.Repeat("long ", 100_000)
	lines := &builtin.Lines{Path: write(t, t.TempDir(), "in", " a\t\"\\\r\x00\ufffd \n\n"+long+"\n"), KeepBlank: true}
	want := `[" a\t\"\\\r\u0000` + "\ufffd \"]\n[\"\"]\n[\"" + long + "\"]\n"
	assert.Equal(t, want, newRig(t, lines, &builtin.Print{}).output())
}

func TestLinesOfAnEmptyFile(t *testing.T) {
	for _, text := range []string{"", "\ufeff", zip("")} {
		assert.Empty(t, newRig(t, &builtin.Lines{Path: write(t, t.TempDir(), "in", text), KeepBlank: true}, printText()).output())
	}
}

func TestLinesNamesABadLineAndFinishesThoseBefore(t *testing.T) {
	const letter = `{"cause":"x","tuple":["ok"]}` + "\n\n"
	cut := zip("ok\n\nhalf a line")
	for _, c := range []struct{ format, encoding, text, want string }{
		{"", "", "ok\n\ncaf\xe9\n", "text is not UTF-8: byte 4 is 0xe9"},
		{"", "ascii", "ok\n\ncaf\xe9\n", "the line has bytes that are not ascii"},
		{"", "shift_jis", "ok\n\n\x81\n", "the line has bytes that are not shift_jis"},
		{"", "", "\xff\xfeo\x00k\x00\n\x00\n\x00\x00\xd8", "the line has bytes that are not UTF-16"},
		{"", "", cut[:len(cut)-4], "unexpected EOF"},
		{"jsonl", "", "[\"ok\"]\n\n{\"line\":\n", "the line is not JSON"},
		{"jsonl", "", "[\"ok\"]\n\n[\"\xe9\"]\n", "text is not UTF-8"},
		{"jsonl", "", "[\"ok\"]\n\n[1,2]\n", `the line has 2 values, but the outputs are ["line"]`},
		{"jsonl", "", "[\"ok\"]\n\n7\n", "the line is a JSON number"},
		{"jsonl", "", "[\"ok\"]\n\n{\"Line\":1}\n", "the line has none of the outputs"},
		{"dead-letters", "", letter + "[1]\n", "the line is not a dead letter"},
	} {
		t.Run(c.want, func(t *testing.T) {
			path := write(t, t.TempDir(), "in", c.text)
			r := newRig(t, &builtin.Lines{Path: path, Format: c.format, Encoding: c.encoding}, printText())
			require.ErrorContains(t, r.run(), path+":3: "+c.want)
			assert.Equal(t, "ok\n", r.stdout.String())
		})
	}
}

func TestLinesRefusesAFileWithOnlyCR(t *testing.T) {
	err := newRig(t, &builtin.Lines{Path: write(t, t.TempDir(), "in", "a\rb\r")}, printText()).run()
	assert.ErrorContains(t, err, "in:1: the lines end with CR alone")
}

func TestLinesRefusesAnEndlessLine(t *testing.T) {
	err := newRig(t, &builtin.Lines{Path: "/dev/zero"}, printText()).run()
	assert.ErrorContains(t, err, "/dev/zero:1: the line is longer than 64 MiB")
}

func TestJSONLinesKeepTheirValues(t *testing.T) {
	path := write(t, t.TempDir(), "in", `{"b":NaN,"other":0,"\u0061":9007199254740993}`+"\r\n"+`[1.0,{"x":[]}]`+"\n"+`{"a":1}`+"\n"+`{"a":2}`)
	r := newRig(t, &builtin.Lines{Path: path, Format: "JSONL"}, &builtin.Print{}, "a", "b")
	assert.Equal(t, "[9007199254740993,NaN]\n[1.0,{\"x\":[]}]\n[1,null]\n[2,null]\n", r.output())
	assert.Equal(t, 1, strings.Count(r.log.String(), "the line has no "))
	assert.Contains(t, r.log.String(), path+":3")
}

func TestLinesReadsBackTheHostsDeadLetters(t *testing.T) {
	var letters testenv.Buffer
	first := newRig(t, builtin.Values([]any{"é\n", 1.0}), failing("é\n"), "a", "b")
	first.host.DeadLetters, first.host.Retries = &letters, -1
	require.Error(t, first.run())

	lines := &builtin.Lines{Path: write(t, t.TempDir(), "dead", letters.String()), Format: "dead-letters"}
	assert.Equal(t, "é\\n\t1.0\n", newRig(t, lines, printText(), "a", "b").output())
}

func TestGlobsAreReadInOrderAndOnce(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "odd [name]")
	for _, name := range []string{"b.txt", "a.txt", "c/d/e.txt", "f.md", ".g.txt", "[h].txt"} {
		write(t, dir, name, name)
	}
	for pattern, want := range map[string]string{
		"./*.txt":   "[h].txt\na.txt\nb.txt\n",
		"**/?.txt":  "a.txt\nb.txt\nc/d/e.txt\n",
		"{a,?}.txt": "a.txt\nb.txt\n",
		"[h].txt":   "[h].txt\n",
	} {
		lines := &builtin.Lines{Path: pattern}
		require.NoError(t, lines.Prepare(dir))
		r := newRig(t, lines, printText())
		r.topology.Node("in").Parallelism = 3
		assert.Equal(t, want, r.output(), pattern)
	}
}

func TestLinesReportsItsProgress(t *testing.T) {
	dir := t.TempDir()
	write(t, dir, "a", strings.Repeat("line\n", 1000))
	write(t, dir, "b", zip("line"))
	r := newRig(t, &builtin.Lines{Path: dir + "/*"}, printText())
	r.output()
	metrics, size := r.spoutStats().Tasks[0].Metrics, 5000+len(zip("line"))
	assert.EqualValues(t, size, metrics[topology.MetricProgressTotal].Last)
	assert.EqualValues(t, size, metrics[topology.MetricProgressDone].Last)
}

func TestRate(t *testing.T) {
	path := write(t, t.TempDir(), "in", strings.Repeat("line\n", 20))
	for _, rate := range []float64{2, 500} {
		synctest.Test(t, func(t *testing.T) {
			var times []time.Time
			newRig(t, &builtin.Lines{Path: path, Rate: rate}, topology.Func(func(topology.Tuple, topology.Emitter) error {
				times = append(times, time.Now())
				return nil
			})).output()
			require.Len(t, times, 20)
			assert.InEpsilon(t, 19/rate, times[19].Sub(times[0]).Seconds(), 0.05)
		})
	}
}

func TestAQuietPipeHoldsUpNeitherLinesNorTheEnd(t *testing.T) {
	read, pipe, err := os.Pipe()
	require.NoError(t, err)
	defer pipe.Close()
	defer func(stdin *os.File) { os.Stdin = stdin }(os.Stdin)
	os.Stdin = read
	r := newRig(t, &builtin.Lines{Path: "-"}, printText())
	r.topology.Config[topology.KeyMaxSpoutPending] = 1
	stop := r.start()

	_, err = pipe.WriteString("a\n")
	require.NoError(t, err)
	r.awaitOutput("a\n")
	_, err = pipe.WriteString("b\nunfinished")
	require.NoError(t, err)
	r.await("the acks", func() bool { return r.spoutStats().Acked == 2 })

	require.NoError(t, stop())
	assert.Equal(t, "a\nb\n", r.stdout.String())
}

func TestANamedPipeIsReadOnceItHasAWriter(t *testing.T) {
	path := filepath.Join(t.TempDir(), "pipe")
	require.NoError(t, syscall.Mkfifo(path, 0o600))
	go func() { assert.NoError(t, os.WriteFile(path, []byte("a\nb"), 0o600)) }()
	assert.Equal(t, "a\nb\n", newRig(t, &builtin.Lines{Path: path}, printText()).output())
}

func TestPrepareNamesTheMistake(t *testing.T) {
	dir := t.TempDir()
	write(t, dir, "file", "")
	for want, options := range map[string]builtin.Options{
		"path is missing: give a file": &builtin.Lines{},
		"is a folder":                  &builtin.Lines{Path: "."},
		"syntax error in pattern":      &builtin.Lines{Path: "[", Follow: true},
		"format must be text":          &builtin.Lines{Path: "-", Format: "csv"},
		`encoding "ebcdic" is unknown`: &builtin.Lines{Path: "-", Encoding: "ebcdic"},
		"rate must be":                 &builtin.Lines{Path: "-", Rate: -1},
		"format must be json":          &builtin.Print{Format: "csv"},
		"path is missing: give the":    &builtin.Dir{},
		"is not a folder":              &builtin.Dir{Path: "file"},
		"not a valid glob":             &builtin.Dir{Path: ".", Pattern: "["},
	} {
		assert.ErrorContains(t, options.Prepare(dir), want)
	}
	for _, options := range []builtin.Options{&builtin.Lines{Path: "no"}, &builtin.Lines{Path: "no/*"}, &builtin.Dir{Path: "no"}} {
		assert.ErrorIs(t, options.Prepare(dir), fs.ErrNotExist)
	}
}
