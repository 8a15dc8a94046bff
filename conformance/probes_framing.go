package conformance

import (
	"slices"
	"strings"

	"github.com/stormhost/stormhost/multilang"
)

// dripped is how many bytes are written one at a time: a few frames' worth.
const dripped = 400

func framingProbes() []Case {
	return []Case{{
		name: "framing/split", Severity: Fail, probe: with(probeSplit),
		Rule: "a frame may arrive in pieces, split at any byte",
		want: "the same answers as to whole frames",
		hint: `keep what you have read until the line "end" is complete`,
	}, {
		name: "framing/large", Severity: Fail, probe: rewriting(pad),
		Rule: "a frame may be larger than a pipe",
		want: "the same answers as to small frames; this one is padded with spaces",
		hint: "put no limit on a line's length; Go's bufio.Scanner has one of 64 KiB",
	}, {
		name: "framing/member-order", Severity: Fail, probe: rewriting(reverse),
		Rule: "the members of a frame may come in any order",
		want: "the same answers as in the usual order",
		hint: "parse frames with a JSON library, not by their position in the text",
	}, {
		name: "framing/unknown-fields", Severity: Warn, probe: rewriting(addUnknown),
		Rule: "unknown members of a frame are ignored",
		want: "the same answers as without them",
		hint: "take the members that you need by name",
	}}
}

func probeSplit(s *suite, c *child) error {
	c.Drip = dripped
	return s.work(c)
}

// rewriting makes a probe in which every object that the child is sent is changed.
func rewriting(change func(object string) string) func(*suite) error {
	return with(func(s *suite, c *child) error {
		c.Rewrite = func(frame string) string {
			if frame[0] != '{' {
				return frame
			}
			return change(frame)
		}
		return s.work(c)
	})
}

func pad(object string) string {
	return strings.TrimSuffix(object, "}") + strings.Repeat(" ", largeSize) + "}"
}

func reverse(object string) string {
	var list []string
	for key, value := range multilang.Value(object).Members() {
		list = append(list, string(key)+":"+string(value))
	}
	slices.Reverse(list)
	return "{" + strings.Join(list, ",") + "}"
}

func addUnknown(object string) string {
	return strings.TrimSuffix(object, "}") + `,"unknown":{"a":[1]}}`
}

func taskIDProbes() []Case {
	many := make([]int, 200)
	for i := range many {
		many[i] = i + 1
	}
	return []Case{{
		name: "task-ids/none", Severity: Fail, probe: answering(nil),
		Rule: "an emit that no bolt subscribes to is answered with []",
		want: "that it carries on",
		hint: "an empty array is an answer, though your language may take it for false",
	}, {
		name: "task-ids/many", Severity: Fail, probe: answering(many),
		Rule: "an emit may go to many tasks",
		want: "that it carries on",
		hint: "the answer is an array of any length",
	}}
}

const wantedNoIDs = notRun("it emitted nothing that asks for task ids")

// answering makes a probe in which the first emit goes to the given tasks.
func answering(tasks []int) func(*suite) error {
	test := with(func(s *suite, c *child) error {
		asked := c.beforeTaskIDs(func([]int) []int { return tasks })
		var err error
		if s.opts.Spout {
			err = s.nextUntil(c, asked)
		} else {
			err = s.digest(c, c.send(s.inputs...)...)
		}
		if err == nil && !asked() {
			return wantedNoIDs
		}
		return err
	})
	return func(s *suite) error {
		if s.opts.Spout && !s.emits.asking {
			return wantedNoIDs
		}
		return test(s)
	}
}

// beforeTaskIDs calls f once, while the child waits for task ids, to change them.
func (c *child) beforeTaskIDs(f func(tasks []int) []int) (called func() bool) {
	done := false
	c.Receivers = func(emit *multilang.Message) []int {
		done, c.Receivers = true, c.route
		return f(c.route(emit))
	}
	return func() bool { return done }
}
