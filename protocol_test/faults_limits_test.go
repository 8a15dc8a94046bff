package protocol_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestLenientUnlessStrict(t *testing.T) {
	t.Parallel()
	scenarios := map[string]scenario{}
	for word, s := range map[string]scenario{
		"ack":    {out: "ack ack", saysOnce: []string{"acked tuple .* already"}},
		"anchor": {out: "anchor late anchor late", saysOnce: []string{"anchored an emit"}},
		"values": {out: "one more values one more values", saysOnce: []string{`emitted 2 values .*\["word"\]`}},
		"stream": {out: "stream stream", exit: 1, dead: "astray astray", saysOnce: []string{`did you mean "default"`}},
		"print":  {out: "print print", saysOnce: []string{`printed "debugging" to stdout`}},
		"glue":   {out: "glue glue", saysOnce: []string{`printed "debugging" to stdout`}},
	} {
		s.bolt, s.input = "faults/bolt.py Sloppy", word+" "+word
		strict := s
		strict.flags, strict.exit, strict.out, strict.dead = "--strict", 1, anyLines, ""
		scenarios[word], scenarios[word+", strict"] = s, strict
	}
	play(t, scenarios, withApache)
	play(t, map[string]scenario{
		"prints go to the log": {bolt: echoBolt, flags: "--strict", input: "print glue", out: "print glue", says: []string{"debugging"}},
	}, withOurs)
}

func TestValuesAndTextStayAsTheyAre(t *testing.T) {
	t.Parallel()
	const words = `naïve 日本語 🐙 end q"uo\te`
	play(t, map[string]scenario{
		"numbers": {
			bolt: "faults/bolt.py Values", input: "2**100 -2**63-1 0.1+0.7 1.0 float('nan')",
			out: "[1267650600228229401496703205376] [-9223372036854775809] [0.7999999999999999] [1.0] [NaN]",
		},
		"an ASCII locale": {bolt: echoBolt, keys: `env: {LC_ALL: C, PYTHONUTF8: "0", PYTHONCOERCECLOCALE: "0"}`, input: words, out: words},
		"escapes":         {bolt: echoBolt, input: "escape", out: "escape", says: []string{"wiped"}, never: []string{"\x1b"}},
		"a flood on stderr": {
			bolt: echoBolt, input: "a flood b", out: "a flood b",
			says: []string{"chatter 0", `skipped [\d,]+ log lines of a flood`},
		},
	}, withOurs, withApache)
}

func TestNoSocketIsOpenUnlessAskedFor(t *testing.T) {
	t.Parallel()
	r := scenario{spout: "faults/spout.py Idles", input: "running"}.start(t, withOurs)
	r.await("running")
	descriptors, _ := filepath.Glob(fmt.Sprintf("/proc/%d/fd/*", r.cmd.Process.Pid))
	if descriptors == nil {
		t.Skip("there is no /proc")
	}
	for _, descriptor := range descriptors {
		target, _ := os.Readlink(descriptor)
		assert.NotContains(t, target, "socket:")
	}
}

func TestFramesHaveLimits(t *testing.T) {
	t.Parallel()
	crashes := func(word, cause string) scenario {
		return scenario{
			bolt: "quirks/child.py", input: "a " + word + " b", flags: "--retries 0 --grace 500ms",
			exit: 1, out: "a b", dead: word, restarts: 2, says: []string{"crashed: .*" + cause},
		}
	}
	play(t, map[string]scenario{
		"size":          crashes("huge", "larger than 64 MiB"),
		"nesting":       crashes("deep", "1,?000"),
		"broken JSON":   crashes("unescaped", "unreadable frame"),
		"closed stdout": crashes("close", "it closed its stdout"),
		"within them":   {bolt: "quirks/child.py", input: "nested", out: "nested"},
	}, withOurs)
}

func TestAFullDiskEndsTheRun(t *testing.T) {
	t.Parallel()
	if _, err := os.Stat("/dev/full"); err != nil {
		t.Skip(err)
	}
	for _, s := range []scenario{
		{bolt: echoBolt, input: "a b", shell: `exec "$@" >/dev/full`},
		{bolt: "faults/bolt.py Basic", input: "raise", flags: "--retries 0 --dead-letters /dev/full",
			shell: `: >dead.jsonl; exec "$@"`, says: []string{"cannot save a dead letter", `dead letter: .*"tuple":\["raise"\]`}},
	} {
		s.exit, s.says = 1, append(s.says, "no space left on device")
		r := s.start(t, withOurs)
		r.check()
		assert.Zero(t, r.summary()["in"].Acked)
	}
}

func TestRunningOutOfRoomEndsTheRun(t *testing.T) {
	t.Parallel()
	play(t, map[string]scenario{
		"closed stdout": {
			spout: "faults/spout.py Endless", shell: `{ "$@"; echo "status $?" >&2; } | head -n 1`,
			out: "nap0", says: []string{"broken pipe", "status 1"},
		},
		"too few descriptors": {
			bolt: echoBolt, keys: "parallelism: 12", input: "a", shell: `ulimit -n 40; exec "$@"`,
			exit: 1, says: []string{"too many open files", "ulimit -n"},
		},
	}, withOurs)
}
