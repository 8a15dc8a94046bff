package protocol_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const (
	echoBolt       = "faults/bolt.py Echo"
	untrackedSpout = "faults/spout.py Untracked"
	rareTicks      = "topology.tick.tuple.freq.secs: 20"
)

func TestACrashCostsOneChild(t *testing.T) {
	t.Parallel()
	words := series("a", 40) + "once:raise" + series("b", 40)
	play(t, map[string]scenario{
		"redelivery in order": {bolt: echoBolt, input: words, out: words, restarts: 1, saysOnce: []string{
			`bolt "child" \(task \d, pid \d+\) crashed: KeyError: 'missing'`, `last sent: +\["once:raise"\] from "in"`,
			`restarting now; .* what it had in memory is gone`, `\d+ tuples? redelivered after 1 restart`,
		}},
		"redelivery without ids": {spout: untrackedSpout, bolt: echoBolt, input: words, out: words, restarts: 1},
		"killed": {
			bolt: echoBolt, input: "a once:kill b", out: "a once:kill b", loosely: true, restarts: 1,
			says: []string{"crashed: signal: killed"},
		},
		"grandchildren hold its pipes": {bolt: echoBolt, input: "spawn once:exit b", out: "spawn once:exit b", restarts: 1},
		"old stderr is not the cause": {
			bolt: echoBolt, input: "once:chat-and-exit", out: "once:chat-and-exit", restarts: 1, says: []string{"crashed: exit status 3"},
		},
		"lost state": {
			bolt: echoBolt, grouping: "GLOBAL", input: "a once:raise", out: "a once:raise", restarts: 1,
			exit: 1, says: []string{"declare stateless: true", `bolt "child" lost its state`},
		},
		"stateless": {
			bolt: echoBolt, grouping: "FIELDS, args: [line]", keys: "stateless: true",
			input: "a once:raise", out: "a once:raise", restarts: 1, never: []string{"its state", "in memory"},
		},
		"successors that cannot start": {
			bolt: echoBolt + " fine raise", input: "a exit b", flags: "--restarts 2", out: "a", restarts: 2,
			exit: 1, says: []string{"restarting in 100ms", "giving up after 3 deaths", "2 tuples left unfinished"},
		},
	}, withOurs, withApache)
}

func TestAPoisonTupleCostsOneTuple(t *testing.T) {
	t.Parallel()
	poisoned := func(bolt, poison string, change ...func(*scenario)) scenario {
		s := scenario{
			bolt: bolt, input: series("a", 9) + poison + series("b", 9), flags: "--retries 1",
			exit: 1, out: series("a", 9) + series("b", 9), loosely: true, dead: poison, restarts: -1,
			says: []string{"1 tuple dead-lettered"},
		}
		for _, f := range change {
			f(&s)
		}
		return s
	}
	untracked := func(s *scenario) { s.spout = untrackedSpout }
	ticked := func(s *scenario) { s.config = rareTicks }
	survived := func(s *scenario) { s.restarts, s.says = 0, append(s.says, "KeyError: 'missing'") }
	play(t, map[string]scenario{
		"exception":        poisoned(echoBolt, "raise"),
		"exit":             poisoned(echoBolt, "exit"),
		"kill, untracked":  poisoned(echoBolt, "kill", untracked),
		"kill, no ackers":  poisoned(echoBolt, "kill", func(s *scenario) { s.config = "topology.acker.executors: 0" }),
		"value not JSON":   poisoned("faults/bolt.py Sloppy", "set"),
		"in a batch":       poisoned("faults/bolt.py Batches", "raise", ticked),
		"failed, not dead": poisoned("faults/bolt.py Basic", "raise", survived),
	}, withOurs, withApache)
	play(t, map[string]scenario{
		"node": poisoned("faults/bolt.js", "raise", func(s *scenario) { s.says = []string{"crashed: RangeError: a bad word"} }),
		"ruby": poisoned("faults/bolt.rb", "raise", func(s *scenario) { s.says = []string{"crashed: .*a bad word"} }),
	}, withOurs)
	const script = "faults/pystorm_bolt.py "
	play(t, map[string]scenario{
		"Bolt":                    poisoned(script+"Echo", "raise"),
		"Bolt that survives":      poisoned(script+"Survives", "raise", survived),
		"BatchingBolt":            poisoned(script+"Batches", "raise", ticked),
		"BatchingBolt, slow exit": poisoned(script+"SlowToDie", "raise", ticked, untracked),
		"TicklessBatchingBolt":    poisoned(script+"Tickless", "raise"),
	}, withPystorm)
}

func TestAnEmitThatPystormDropsIsADeadLetter(t *testing.T) {
	play(t, map[string]scenario{"a set": {
		bolt: "faults/pystorm_bolt.py EmitsASet", input: "a set b", exit: 1, out: "a b", dead: anyLines,
		says: []string{`dead letter.*'tuple': \[\{1\}\].*TypeError: .*set`, "1 tuple dead-lettered"},
	}}, withPystorm)
}

func TestFailedTuplesAreReplayed(t *testing.T) {
	t.Parallel()
	const outage = "faults/bolt.py Outage"
	play(t, map[string]scenario{
		"three times":         {bolt: outage, input: "a", exit: 1, dead: "a"},
		"for ever":            {bolt: outage, input: "a", flags: "--retries forever", out: "a"},
		"by the spout itself": {spout: "faults/spout.py Replays", bolt: outage, input: "a b c d e", out: "a b c d e", loosely: true},
		"not without ids":     {spout: untrackedSpout, bolt: outage, input: "a", exit: 1, dead: "a"},
		"not for a spout that has exited": {
			spout: "faults/spout.py Leaves", bolt: outage + " sleep", input: "a", exit: 1, dead: "a", says: []string{"its spout has exited"},
		},
	}, withOurs, withApache)
}

func TestDeadLettersCanBeReadBack(t *testing.T) {
	t.Parallel()
	first := scenario{bolt: "faults/bolt.py Basic", input: "a once:raise1 once:raise2", flags: "--retries 0",
		exit: 1, out: "a", dead: "once:raise1 once:raise2"}.start(t, withOurs)
	first.check()
	assert.Contains(t, string(first.read("dead.jsonl")), `"component":"child","cause":"KeyError: 'missing'"`)

	scenario{
		lines: "outputs: [line], with: {format: dead-letters, path: " + filepath.Join(first.dir, "dead.jsonl") + "}",
		out:   "once:raise1 once:raise2",
	}.start(t, withOurs).check()
}

func TestAFailedStartEndsTheRun(t *testing.T) {
	t.Parallel()
	fails := func(s scenario, says ...string) scenario {
		s.input, s.exit, s.says = "a", 1, append([]string{"could not start"}, says...)
		return s
	}
	noInput := fails(scenario{bolt: echoBolt + " raise"}, "KeyError")
	noInput.input = ""
	play(t, map[string]scenario{
		"in initialize":  fails(scenario{bolt: echoBolt + " raise"}, `bolt "child".*KeyError: 'missing'`),
		"with no input":  noInput,
		"of a spout":     fails(scenario{spout: untrackedSpout + " raise"}, `spout "in".*KeyError: 'missing'`),
		"missing module": fails(scenario{bolt: echoBolt + " import"}, `hint: .*python3 has no module "no_such_module".*--python`),
		"past its limit": fails(scenario{bolt: echoBolt + " hang", keys: "config: {stormhost.start.timeout.secs: 1}"}, "still starting after 1s"),
	}, withOurs, withApache)

	old := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(old, "storm.py"), []byte("def send(text):\n    print text\n"), 0o600))
	play(t, map[string]scenario{
		"Python 2 adapter": fails(scenario{bolt: echoBolt, shell: "PYTHONPATH=" + old + ` exec "$@"`}, "storm.py is written for Python 2"),
		"launcher":         fails(scenario{bolt: "sh -c env/bin/python"}, "env/bin/python"),
		"no run()":         fails(scenario{bolt: "faults/mishaps.py"}, "without answering the handshake", `call run\(\)`),
	}, withOurs)
	play(t, map[string]scenario{"in initialize": fails(scenario{bolt: "faults/pystorm_bolt.py Echo raise"}, "KeyError")}, withPystorm)
}

func TestSpoutsEnd(t *testing.T) {
	t.Parallel()
	play(t, map[string]scenario{
		"by exiting": {spout: "faults/spout.py Leaves", bolt: echoBolt, input: "nap1 nap2", out: "nap1 nap2", never: []string{"."}},
		"after a crash": {
			spout: untrackedSpout, input: "a !once:raise b", out: "a a b", restarts: 1, says: []string{`spout "in".* crashed: KeyError`},
		},
		"by dying again and again": {
			spout: untrackedSpout, input: "a !raise", flags: "--restarts 2", exit: 1, out: "a a a", restarts: 2,
			says: []string{"giving up after 3 deaths", "--restarts forever"},
		},
		"once idle": {spout: "faults/spout.py Idles", input: "a b", flags: "--until-idle 2s", out: "a b"},
		"inside next": {
			spout: "faults/spout.py StaysInNext", bolt: echoBolt, flags: "--max-tuples 500", out: series("n", 500),
		},
	}, withOurs, withApache)
	play(t, map[string]scenario{
		"by finish": {spout: "faults/spout.py Finishes", bolt: echoBolt, input: "nap", out: "nap", says: []string{"heard of nap"}},
		"in Ruby":   {spout: "faults/spout.rb", out: "only"},
		"never, with restarts for ever": {
			spout: untrackedSpout, input: strings.ReplaceAll(series("!", 6), "!", "!once:exit") + "a",
			flags: "--restarts forever", out: "a", restarts: 6,
		},
	}, withOurs)
}
