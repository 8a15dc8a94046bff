package conformance

import (
	"errors"
	"fmt"
	"reflect"
	"strings"

	"github.com/stormhost/stormhost/internal/driver"
	"github.com/stormhost/stormhost/multilang"
)

// The reference spout and bolt are specified in docs/check.md. Each order that
// they take is an action and one argument.
const (
	planKey      = "reference.plan"
	otherStream  = "other"
	directStream = "direct"
)

// describeReference fills in what is known of a reference component.
func describeReference(opts *driver.Options) {
	value := []string{"value"}
	opts.Inputs = []driver.Source{{Fields: []string{"action", "argument"}}}
	opts.Outputs = map[string][]string{multilang.DefaultStream: value, otherStream: value, directStream: value}
	opts.Direct = []string{directStream}
	opts.Config[planKey] = multilang.Value(`[["emit","a"],["ids","b"],["emit","c"]]`)
}

func order(action, argument string) multilang.Value {
	return multilang.Value(fmt.Sprintf("[%q,%s]", action, argument))
}

// An emission is what a case expects of an emit.
type emission struct {
	stream  string // empty means the default one
	value   string // JSON
	task    int
	id      string   // JSON; of a spout's emit
	anchors []string // of a bolt's emit
}

func (e emission) String() string {
	m := multilang.Message{
		Command: multilang.Emit, Stream: e.stream, Task: e.task,
		ID: multilang.Value(e.id), Tuple: multilang.Value("[" + e.value + "]"),
	}
	for _, id := range e.anchors {
		m.Anchors = append(m.Anchors, multilang.Value(`"`+id+`"`))
	}
	return driver.Show(strings.TrimSuffix(string(m.Append(nil)), "end\n"))
}

func (e emission) matches(m *multilang.Message) bool {
	anchors := map[string]bool{}
	for _, anchor := range m.Anchors {
		anchors[anchor.String()] = true
	}
	for _, id := range e.anchors {
		if !anchors[id] {
			return false
		}
	}
	return (e.anchors == nil || len(anchors) == len(e.anchors)) &&
		(m.Stream == e.stream || (e.stream == "" && m.Stream == multilang.DefaultStream)) &&
		m.Task == e.task && same(m.ID, e.id) && same(m.Tuple, "["+e.value+"]")
}

func same(got multilang.Value, want string) bool {
	return reflect.DeepEqual(got.Decode(), multilang.Value(want).Decode())
}

// expect compares the emits since the frames were last taken.
func (c *child) expect(want ...emission) error {
	var got []driver.Frame
	for _, frame := range c.Take() {
		if frame.Message != nil && frame.Message.Command == multilang.Emit {
			got = append(got, frame)
		}
	}
	for i, e := range want {
		if i == len(got) {
			return fault{error: errors.New("no such emit"), want: e.String()}
		} else if !e.matches(got[i].Message) {
			return fault{error: errors.New(driver.Show(got[i].Text)), want: e.String()}
		}
	}
	if len(got) > len(want) {
		return fault{error: errors.New(driver.Show(got[len(want)].Text)), want: "no further emit"}
	}
	return nil
}

// sink returns the task that a reference component's emits go to.
func (c *child) sink() int { return c.route(&multilang.Message{})[0] }

// numbered answers each emit with ids of its own: [101,1], [102,1] and so on.
func (c *child) numbered() {
	n := 100
	c.Receivers = func(*multilang.Message) []int {
		n++
		return []int{n, 1}
	}
}

// lastNumbered returns the answer of numbered to the last emit with the given value.
func lastNumbered(frames []driver.Frame, value string) (ids string) {
	for i, frame := range frames[:max(len(frames)-1, 0)] {
		if m := frame.Message; m != nil && m.WantsTaskIDs() && same(m.Tuple, "["+value+"]") {
			ids = frames[i+1].Text
		}
	}
	return ids
}

// expectIDs checks that the last emit reports the task ids of the one with the given value.
func (c *child) expectIDs(value string) error {
	frames := c.Take()
	emits := driver.Messages(frames, multilang.Emit)
	ids := lastNumbered(frames, value)
	if ids == "" {
		return errors.New("no emit of " + value + " that asks for task ids")
	}
	if last := emits[len(emits)-1].Tuple; !same(last, "["+ids+"]") {
		return fault{error: errors.New("an emit of " + driver.Show(string(last))), want: "an emit of [" + ids + "]"}
	}
	return nil
}
