package conformance

import (
	"bytes"

	"github.com/stormhost/stormhost/multilang"
)

const emittedNothing = "it emitted nothing"

// emitWatches judge the emits of any component.
func emitWatches() []Case {
	return []Case{{
		name: "emit/tuple", Severity: Fail, unseen: emittedNothing,
		Rule:  `the "tuple" of an emit is an array`,
		want:  `"tuple":[...]`,
		hint:  "put a single value in a list too",
		watch: on(multilang.Emit, func(v *sighting) bool { return v.members["tuple"].Kind() == multilang.Array }),
	}, {
		name: "emit/options", Severity: Fail, unseen: emittedNothing,
		Rule: `in an emit, "stream" is a string, "need_task_ids" a boolean and "task" a task's id`,
		want: `those types, or the member left out`,
		hint: `leave out what is not used; "task":0 is fatal since Storm 2.6`,
		watch: on(multilang.Emit, func(v *sighting) bool {
			task, _ := v.members["task"].Int()
			return v.is("stream", multilang.String) && v.is("need_task_ids", multilang.Bool) && (v.members["task"] == nil || task > 0)
		}),
	}, {
		name: "emit/stream", Severity: Fail, unseen: "it emitted nothing, or no --outputs say what it may emit",
		Rule: "an emit is on a declared stream",
		want: "a stream from --outputs",
		hint: `declare the stream, or mend its name; for the default one, leave "stream" out`,
		watch: func(v *sighting) verdict {
			if v.command != multilang.Emit || (len(v.outputs) == 0 && v.stream() != "") {
				return irrelevant
			}
			_, declared := v.outputs[v.stream()]
			return keeps(declared)
		},
	}, {
		name: "emit/length", Severity: Fail, unseen: "it emitted nothing on a stream that --outputs declares",
		Rule: "an emit has one value for each field of its stream",
		want: "as many values as --outputs names",
		hint: "Storm's local mode dies of this; on a cluster the next bolt gets the wrong values",
		watch: func(v *sighting) verdict {
			fields, declared := v.outputs[v.stream()]
			if v.command != multilang.Emit || !declared {
				return irrelevant
			}
			return keeps(v.members["tuple"].Len() == len(fields))
		},
	}, {
		name: "emit/finite", Severity: Warn, unseen: emittedNothing,
		Rule:  "emitted numbers are finite",
		want:  "no NaN or Infinity, which JSON lacks",
		hint:  "a JavaScript or Ruby bolt that receives NaN dies of it; emit null instead",
		watch: on(multilang.Emit, func(v *sighting) bool { return finite(v.members["tuple"]) }),
	}, {
		name: "emit/direct", Severity: Warn, unseen: emittedNothing,
		Rule: "direct emits need stormhost, or a Storm older than 2.6",
		want: `no "task"`,
		hint: "the frame is correct, but a fault in Storm 2.6 to 2.8 makes it die of every direct emit from a child",
		watch: on(multilang.Emit, func(v *sighting) bool {
			task, _ := v.members["task"].Int()
			return task <= 0
		}),
	}}
}

// stream returns the stream of an emit. To Storm, "" is not the default one.
func (v *sighting) stream() string {
	if stream := v.members["stream"]; stream != nil {
		return stream.String()
	}
	return multilang.DefaultStream
}

func finite(v multilang.Value) bool {
	if !bytes.Contains(v, []byte("NaN")) && !bytes.Contains(v, []byte("Infinity")) {
		return true
	}
	for element := range v.Elements() {
		if !finite(element) {
			return false
		}
	}
	for _, member := range v.Members() {
		if !finite(member) {
			return false
		}
	}
	return v.Kind() != multilang.Number
}
