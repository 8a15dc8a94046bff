package conformance

import (
	"errors"
	"fmt"

	"github.com/stormhost/stormhost/internal/driver"
	"github.com/stormhost/stormhost/multilang"
)

func spoutProbes() []Case {
	const resultHint = "sync after every command, even one that you ignore; with Apache's storm.js, define %s(id, done) and call done"
	return []Case{{
		name: caseAck, Severity: Fail, probe: commanding(multilang.Ack),
		Rule: `a spout answers "ack" with "sync"`,
		want: wantSync,
		hint: fmt.Sprintf(resultHint, multilang.Ack),
	}, {
		name: caseFail, Severity: Fail, probe: commanding(multilang.Fail),
		Rule: `a spout answers "fail" with its emits, if any, and then "sync"`,
		want: wantSync,
		hint: fmt.Sprintf(resultHint, multilang.Fail),
	}, {
		name: "fail/replay", Severity: Warn, needs: []string{caseFail}, probe: with(probeReplay),
		Rule: "a spout emits a failed tuple again",
		want: "an emit with the same id or values",
		hint: "Storm never replays a tuple itself; ignore this if the spout waits before it replays, or may drop tuples",
	}, {
		name: "deactivate/sync", Severity: Fail, probe: commanding(multilang.Deactivate),
		Rule: `a spout answers "deactivate" with "sync"`,
		want: wantSync,
		hint: "sync after every command, even one that you ignore; with Apache's storm.js, define deactivate(done) and call done",
	}, {
		name: "deactivate/ack", Severity: Fail, needs: []string{caseAck, "deactivate/sync"},
		probe: commanding(multilang.Deactivate, multilang.Ack),
		Rule:  "a deactivated spout still takes acks",
		want:  wantSync,
		hint:  "deactivate is not the end: the tuples in flight are still acked and failed",
	}, {
		name: "deactivate/resume", Severity: Fail, needs: []string{caseActivate, "deactivate/sync"},
		probe: commanding(multilang.Deactivate, multilang.Activate, multilang.Next),
		Rule:  "a deactivated spout can be activated again",
		want:  wantSync,
		hint:  "deactivate is a pause; do not exit, and let activate come more than once",
	}, {
		name: "sync/once", Severity: Fail, probe: nothingAfterSync(multilang.Sync),
		Rule: "a spout sends one sync for each command",
		want: "no further sync",
		hint: "the adapter syncs for you, or with storm.js done does; each surplus one leaves a command unread, until the pipes are full",
	}, {
		name: "sync/last", Severity: Warn, probe: nothingAfterSync(multilang.Emit),
		Rule: "a spout emits only between a command and its sync",
		want: "no emit after the sync",
		hint: "Storm reads nothing between commands, so the emit waits, and topology.max.spout.pending cannot hold the spout back",
	}}
}

// commanding makes a probe of a series of commands. An ack or fail is of a tuple
// emitted before them; one on its own is followed by a next, which shows that the
// spout has outlived it.
func commanding(commands ...multilang.Command) func(*suite) error {
	return with(func(s *suite, c *child) error {
		var id multilang.Value
		if last := commands[len(commands)-1]; last == multilang.Ack || last == multilang.Fail {
			emit, err := s.tracked(c)
			if err != nil {
				return err
			}
			id = emit.ID
		}
		for _, command := range commands[:len(commands)-1] {
			if err := c.Command(command, nil); err != nil {
				return err
			}
		}
		err := c.Command(commands[len(commands)-1], id)
		if err == nil && id != nil && len(commands) == 1 && s.works(caseRepeat) {
			err = c.Command(multilang.Next, nil)
		}
		if errors.Is(err, driver.ErrExited) {
			return fault{error: err, want: wantSync + ", and that it goes on", hint: "Storm dies with the spout; catch what its hook throws, and do not exit there"}
		}
		return err
	})
}

func probeReplay(s *suite, c *child) error {
	failed, err := s.tracked(c)
	if err != nil {
		return err
	}
	if err := c.Command(multilang.Fail, failed.ID); err != nil {
		return err
	}
	replayed := false
	look := func() bool {
		for _, emit := range c.emitted() {
			replayed = replayed || string(emit.ID) == string(failed.ID) || string(emit.Tuple) == string(failed.Tuple)
		}
		return replayed
	}
	if look() {
		return nil
	}
	if err := s.nextUntil(c, look); err != nil || replayed {
		return err
	}
	return errors.New("no second emit of " + driver.Show(string(failed.Tuple)))
}

// nothingAfterSync makes a probe that looks for a command after the last sync.
// Closing stdin makes sure that all is heard, however busy the machine is.
func nothingAfterSync(unwanted multilang.Command) func(*suite) error {
	return with(func(s *suite, c *child) error {
		if unwanted == multilang.Emit && !s.emits.any {
			return notRun(emittedNothing)
		}
		if err := s.work(c); err != nil {
			return err
		}
		c.Take()
		_ = c.listen(s.moment()/10, never) // An exit is for other cases to judge.
		frames := c.Take()
		_ = s.end(c, (*driver.Driver).Finish)
		for _, frame := range append(frames, c.Take()...) {
			if m := frame.Message; m != nil && m.Command == multilang.Error {
				break // It is about the end of stdin, and pystorm adds a sync.
			} else if m != nil && m.Command == unwanted {
				return errors.New(driver.Show(frame.Text))
			}
		}
		return nil
	})
}
