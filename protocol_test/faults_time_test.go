package protocol_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

const (
	shortHold    = "topology.message.timeout.secs: 1"
	shortSilence = "topology.subprocess.timeout.secs: 2"
	bothShort    = shortHold + ", " + shortSilence
)

func TestSlowIsNotDead(t *testing.T) {
	t.Parallel()
	quiet := []string{"warn|error"}
	play(t, map[string]scenario{
		"a long backlog": {bolt: echoBolt, config: bothShort, input: series("nap", 50), out: series("nap", 50), never: quiet},
		"a slow start": {
			bolt: echoBolt + " sleep", config: shortHold + ", topology.subprocess.timeout.secs: 1",
			flags: "--drain-timeout 1s", input: "a", out: "a", never: quiet,
		},
		"a tuple that is held": {
			bolt: "faults/bolt.py Forgetful", keys: "config: {" + shortHold + "}", input: "a forget b", flags: "--retries 0",
			exit: 1, out: "a b", dead: "forget", says: []string{`timed out: bolt "child"`},
		},
	}, withOurs, withApache)
}

func TestASpoutThatNeverLeavesNextIsHeldBack(t *testing.T) {
	t.Parallel()
	for spout, s := range map[string]scenario{
		"StaysInNext": {bolt: echoBolt + " hang", flags: "--for 1s --drain-timeout 1s", exit: 1},
		"ReturnsOnce": {bolt: echoBolt, flags: "--for 2s --drain-timeout 10s", out: anyLines},
	} {
		t.Run(spout, func(t *testing.T) {
			t.Parallel()
			s.spout = "faults/spout.py " + spout
			r := s.start(t, withApache)
			r.check()
			assert.Less(t, r.summary()["in"].Emitted, 50)
		})
	}
}

func TestHungIsNoticed(t *testing.T) {
	t.Parallel()
	const words, emitsFirst = "a once:hang b", "faults/bolt.py EmitsFirst"
	hung := []string{`bolt "child" .* hung: silent for 2s`, "raise topology.subprocess.timeout.secs"}
	play(t, map[string]scenario{
		"deaf to SIGTERM": {bolt: echoBolt, keys: "config: {" + shortSilence + "}", input: words, out: words, restarts: 1, says: hung},
		"past the message timeout, untracked": {
			spout: untrackedSpout, bolt: emitsFirst, config: bothShort, input: words, out: "a once:hang once:hang b", restarts: 1, says: hung,
		},
		"before its first ack": {
			bolt: emitsFirst, config: bothShort, input: "once:hang", out: "once:hang once:hang", restarts: 1, says: hung,
		},
	}, withOurs, withApache)
	play(t, map[string]scenario{
		"without heartbeats": {bolt: echoBolt, keys: "heartbeats: false", config: shortSilence, input: words, out: words, restarts: 1, says: hung},
		"a silent spout": {
			spout: untrackedSpout, keys: "config: {topology.subprocess.timeout.secs: 1}", input: "a !sleep !sleep b", out: "a b",
			saysOnce: []string{`spout "in" .* has been silent`},
		},
	}, withApache)
}

func TestBoltsThatNeverAck(t *testing.T) {
	t.Parallel()
	const bolt, equal = "faults/bolt.py NeverAcks", shortHold + ", topology.subprocess.timeout.secs: 1"
	words := series("w", 300)
	play(t, map[string]scenario{
		"tracked": {bolt: bolt, config: shortHold, input: words, exit: 1, out: anyLines, says: []string{"has never acked", "acks: false"}},
		"untracked": {
			spout: untrackedSpout, bolt: bolt, config: shortHold, input: words, out: words, saysOnce: []string{"acks: false"},
		},
		"acks false": {bolt: bolt, keys: "acks: false", input: words, out: words, never: []string{"."}},
		"no ackers":  {bolt: bolt, config: "topology.acker.executors: 0", input: words, out: words, never: []string{"."}},
		"acks false, and a crash": {
			bolt: bolt, keys: "acks: false", input: "a b once:exit c d", exit: 1, out: "a b c d", dead: "once:exit", restarts: 1,
			says: []string{"the tuple that it was working on is lost"},
		},
		"acks false, no heartbeats": {bolt: bolt, keys: "acks: false, heartbeats: false", input: words, out: words},
	}, withOurs, withApache)
	const mute = "quirks/child.py never-acks no-heartbeats"
	play(t, map[string]scenario{
		"no heartbeats, tracked": {
			bolt: mute, keys: "heartbeats: false", config: equal, input: "a b", exit: 1, out: "a b", says: []string{"has never acked"},
		},
		"no heartbeats, untracked": {
			spout: untrackedSpout, bolt: mute, keys: "heartbeats: false", config: equal, input: "a b", out: "a b", saysOnce: []string{"acks: false"},
		},
		"no heartbeats, and a crash": {
			bolt: mute, keys: "acks: false, heartbeats: false", input: "a b exit c d", exit: 1, out: "a b c d", dead: "exit", restarts: 1,
		},
		"no heartbeats, and a crash with task ids unread": {
			bolt: mute, keys: "acks: false, heartbeats: false", input: "last b c", exit: 1, out: "last c", dead: "b", restarts: 1,
		},
	}, withOurs)
	play(t, map[string]scenario{
		"a sync after an error proves nothing": {
			bolt: "faults/pystorm_bolt.py SurvivesUnacked", keys: "acks: false", input: "raise a once:exit b",
			exit: 1, out: "a b", dead: "once:exit", restarts: 1,
		},
	}, withPystorm)
}

func TestADrainFinishesEverything(t *testing.T) {
	t.Parallel()
	play(t, map[string]scenario{
		"the last batch":      {bolt: "faults/bolt.py Batches", config: rareTicks, input: "a b c", out: "a b c"},
		"emits after the ack": {bolt: "faults/bolt.py AcksFirst", input: "a", out: "a1 a2 a3", never: []string{"."}},
	}, withOurs, withApache)
	const totals = "faults/bolt.py Totals"
	play(t, map[string]scenario{
		"cleanup prints results":   {bolt: totals, input: "a b", out: "total=2"},
		"cleanup outlasts grace":   {bolt: totals, input: "cleanup:sleep", flags: "--grace 100ms", out: "total=1"},
		"cleanup acks":             {bolt: "faults/bolt.py AcksInCleanup", input: series("w", 500), out: series("w", 500)},
		"cleanup fails":            {bolt: totals, input: "cleanup:raise", exit: 1, out: "total=1", says: []string{"failed in its cleanup: KeyError"}},
		"cleanup dies with tuples": {bolt: "faults/bolt.py AcksInCleanup", input: "a exit b", exit: 1, out: "a", dead: "exit b"},
		"cleanup dies with untracked tuples": {
			spout: untrackedSpout, bolt: "faults/bolt.py AcksInCleanup", input: "exit b", exit: 1, dead: "exit b", never: []string{"acks: false"},
		},
		"cleanup hangs": {
			bolt: totals, input: "cleanup:hang", flags: "--drain-timeout 3s", exit: 1, out: anyLines, says: []string{`bolt "child".*(is closing|cleanup)`},
		},
	}, withOurs)
	play(t, map[string]scenario{
		"BatchingBolt": {bolt: "faults/pystorm_bolt.py Batches", config: rareTicks, input: "a b c", out: "a b c", never: []string{"warn|error"}},
	}, withPystorm)
}
