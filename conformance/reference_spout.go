package conformance

import (
	"strconv"

	"github.com/stormhost/stormhost/multilang"
	"github.com/stormhost/stormhost/topology"
)

func referenceSpoutProbes() []Case {
	const wantID = "the id, unchanged in the emit and in the spout's ack"
	return []Case{{
		name: "id/string", Severity: Fail, probe: tracking(`"17"`),
		Rule: "a string id stays a string", want: wantID,
		hint: "pass ids on as they are, even if they look like numbers",
	}, {
		name: "id/zero", Severity: Fail, probe: tracking(`0`),
		Rule: "0 is an id", want: wantID,
		hint: "test for the absence of an id, not for its truth",
	}, {
		name: "id/int64", Severity: Warn, probe: tracking(`9007199254740993`),
		Rule: "a 64-bit id keeps every digit", want: wantID,
		hint: "a double holds only 53 bits; users of this adapter must use strings for larger ids",
	}, {
		name: "api/untracked", Severity: Fail, probe: planning("untracked", emission{value: `"x"`}),
		Rule: "a spout can emit without an id", want: `an emit with no "id"`,
		hint: `leave "id" out; an empty string is an id`,
	}, {
		name: "api/stream", Severity: Fail, probe: planning("stream", emission{stream: otherStream, value: `"x"`}),
		Rule: "a spout can emit on a named stream", want: "an emit on that stream",
		hint: `put the name in "stream"`,
	}, {
		name: "api/direct", Severity: Fail, probe: with(probeSpoutDirect),
		Rule: "a spout can emit to one task", want: "an emit with that task, and a sync", hint: directHint,
	}, {
		name: "api/task-ids", Severity: Fail, probe: probeSpoutIDs,
		Rule: "an emit returns its own task ids", want: "an emit of the ids", hint: idsHint,
	}, {
		name: "api/fail", Severity: Fail, probe: probeSpoutFail,
		Rule: "a fail reaches the spout, which can emit in it", want: "the tuple again",
		hint: "hand the id to the spout's fail, and sync after that returns",
	}}
}

// follow starts the reference spout and has it carry out orders.
func (s *suite) follow(prepare func(*child), orders ...multilang.Value) (*child, error) {
	plan := make([]any, len(orders))
	for i, o := range orders {
		plan[i] = o
	}
	c, err := s.start(topology.Config{planKey: plan}, nil)
	if err != nil {
		return nil, err
	}
	if prepare != nil {
		prepare(c)
	}
	return c, s.gather(c, len(orders))
}

// gather sends next until the spout has made so many emits in all. An adapter
// need not deliver an emit within the very command that caused it.
func (s *suite) gather(c *child, emits int) error {
	enough := func() bool { return c.emits >= emits }
	if enough() {
		return nil
	}
	return s.explain(c, s.nextUntil(c, enough))
}

func planning(action string, want emission) func(*suite) error {
	return func(s *suite) error {
		c, err := s.follow(nil, order(action, want.value))
		if err != nil {
			return err
		}
		return c.expect(want)
	}
}

// settles checks the emit of a tuple with an id, and what the result of it makes the spout emit.
func (s *suite) settles(id string, result multilang.Command, then emission) error {
	c, err := s.follow(nil, order("emit", id))
	if err != nil {
		return err
	}
	if err := c.expect(emission{value: id, id: id}); err != nil {
		return err
	}
	if err := c.Command(result, multilang.Value(id)); err != nil {
		return err
	}
	if err := s.gather(c, 2); err != nil {
		return err
	}
	return c.expect(then)
}

func tracking(id string) func(*suite) error {
	return func(s *suite) error { return s.settles(id, multilang.Ack, emission{stream: otherStream, value: id}) }
}

func probeSpoutFail(s *suite) error {
	return s.settles(`"x"`, multilang.Fail, emission{value: `"x"`, id: `"x"`})
}

func probeSpoutDirect(s *suite, first *child) error {
	task := first.sink()
	c, err := s.follow(func(c *child) { c.excused = "emit/direct" }, order("direct", strconv.Itoa(task)))
	if err != nil {
		return err
	}
	return c.expect(emission{stream: directStream, task: task, value: strconv.Itoa(task)})
}

func probeSpoutIDs(s *suite) error {
	c, err := s.follow((*child).numbered, order("untracked", `"x"`), order("ids", `"y"`))
	if err == nil {
		err = s.gather(c, 3)
	}
	if err != nil {
		return err
	}
	return c.expectIDs(`"y"`)
}
