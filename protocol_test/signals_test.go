package protocol_test

import (
	"os"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func (r *hostRun) signal(sig os.Signal) { require.NoError(r.t, r.cmd.Process.Signal(sig)) }

// insist signals the host until it has ended, since two signals close together count as one.
func (r *hostRun) insist() {
	require.Eventually(r.t, func() bool { return r.cmd.Process.Signal(os.Interrupt) != nil }, longEnough, 500*time.Millisecond)
}

func TestTheFirstSignalDrains(t *testing.T) {
	t.Parallel()
	for sig, a := range map[syscall.Signal]adapter{syscall.SIGINT: withOurs, syscall.SIGTERM: withApache} {
		t.Run(sig.String(), func(t *testing.T) {
			t.Parallel()
			r := scenario{spout: "faults/spout.py Endless", bolt: echoBolt, out: anyLines, never: []string{"error"}}.start(t, a)
			r.await("nap3")
			r.signal(sig)
			r.check()
			counts := r.summary()["in"]
			assert.Equal(t, strings.Fields(series("nap", counts.Emitted)), strings.Fields(r.stdout.String()))
			assert.Equal(t, counts.Emitted, counts.Acked)
		})
	}
}

func TestASignalEndsARunThatWaits(t *testing.T) {
	t.Parallel()
	for awaited, s := range map[string]scenario{
		"counted b":    {spout: "faults/spout.py Idles", bolt: "faults/bolt.py Totals", input: "a b", out: "total=2"},
		"--until-idle": {spout: "faults/spout.py Idles", saysOnce: []string{"--until-idle"}},
		"hanging":      {spout: untrackedSpout, input: "a !hang", flags: "--grace 300ms", out: "a"},
		"starting":     {spout: "sh -c echo${IFS}starting>&2;sleep${IFS}600", flags: "--grace 300ms", never: []string{"error|drain"}},
	} {
		t.Run(awaited, func(t *testing.T) {
			t.Parallel()
			r := s.start(t, withOurs)
			r.await(awaited)
			r.signal(syscall.SIGTERM)
			r.check()
		})
	}
}

func TestADrainThatHangs(t *testing.T) {
	t.Parallel()
	stuck := scenario{spout: "faults/spout.py Idles", bolt: echoBolt, input: "spawn hang", exit: 1, out: "spawn"}
	start := func(t *testing.T, s scenario) *hostRun {
		t.Parallel()
		r := s.start(t, withApache)
		r.await("hanging")
		return r
	}
	t.Run("is killed by a second signal", func(t *testing.T) {
		s := stuck
		s.says = []string{"killed before the drain was complete", "1 tuple left unfinished"}
		r := start(t, s)
		r.signal(os.Interrupt)
		r.await(`still draining after 5s: bolt "child" (task 2) has 1 tuple`)
		r.signal(os.Interrupt)
		r.check()
	})
	t.Run("has a limit", func(t *testing.T) {
		s := stuck
		s.flags, s.says = "--drain-timeout 1s", []string{`the drain timed out after 1s: .*bolt "child"`}
		r := start(t, s)
		r.signal(syscall.SIGTERM)
		r.check()
	})
	t.Run("leaves nothing after SIGKILL", func(t *testing.T) {
		r := start(t, stuck)
		r.signal(os.Kill)
		r.wait()
		requireNothingLeft(t, r.tmp)
	})
}

func TestASecondSignalKillsARunWhoseStdoutIsBlocked(t *testing.T) {
	t.Parallel()
	r := scenario{
		bolt: "faults/bolt.py Totals", input: "cleanup:gush", shell: `mkfifo unread; exec "$@" 1<>unread`,
		exit: 1, says: []string{"killed before the drain was complete"},
	}.start(t, withOurs)
	r.await("gushing")
	r.insist()
	r.check()
}
