package conformance

import (
	"slices"

	"github.com/stormhost/stormhost/multilang"
)

const (
	finishedNothing = "it acked and failed nothing"
	anchoredNothing = "it emitted nothing with anchors"
)

func boltWatches() []Case {
	return []Case{{
		name: "frame/known-command", Severity: Warn, unseen: "it wrote no frame after its pid",
		Rule:  "a bolt sends only emit, ack, fail, sync, log, error and metrics",
		want:  "one of those commands",
		hint:  "Storm ignores any other from a bolt",
		watch: knownCommands(multilang.Ack, multilang.Fail),
	}, {
		name: "ack/id", Severity: Fail, unseen: finishedNothing, derails: true,
		Rule:  "an ack or fail has the id of an input, unchanged",
		want:  `the input's "id", as a string`,
		hint:  "ids look like numbers but are strings: never convert them",
		watch: onFinish(func(v *sighting, input *delivery) bool { return input != nil && v.is("id", multilang.String) }),
	}, {
		name: "ack/once", Severity: Fail, unseen: finishedNothing,
		Rule:  "an input is acked or failed only once",
		want:  "no second ack or fail",
		hint:  "BasicBolt and pystorm ack for you when process returns; do not ack or fail there as well",
		watch: onFinish(func(_ *sighting, input *delivery) bool { return input == nil || !input.finished }),
	}, {
		name: "ack/not-heartbeat", Severity: Fail, unseen: finishedNothing,
		Rule: "a heartbeat is not acked or failed",
		want: `only {"command":"sync"}`,
		hint: `look for task -1 and stream "__heartbeat" before the tuple reaches your own code`,
		watch: onFinish(func(_ *sighting, input *delivery) bool {
			return input == nil || input.stream != multilang.HeartbeatStream
		}),
	}, {
		name: "anchor/id", Severity: Fail, unseen: anchoredNothing,
		Rule: "anchors are the ids of inputs, unchanged",
		want: `"anchors":["ID",...]`,
		hint: "anchor to the ids, as strings, and not to the tuples or their values",
		watch: onAnchors(func(anchor multilang.Value, input *delivery) bool {
			return anchor.Kind() == multilang.String && input != nil && input.stream != multilang.HeartbeatStream
		}),
	}, {
		name: "anchor/before-ack", Severity: Fail, unseen: anchoredNothing,
		Rule:  "an anchor is an input that is not yet acked or failed",
		want:  "the emit before the ack",
		hint:  "emit first and ack last",
		watch: onAnchors(func(_ multilang.Value, input *delivery) bool { return input == nil || !input.finished }),
	}, {
		name: "anchor/present", Severity: Warn, unseen: emittedNothing,
		Rule: "an emit is anchored to the input that caused it",
		want: `"anchors":["ID"]`,
		hint: "if an unanchored tuple fails further on, the spout is not told and does not replay it",
		watch: func(v *sighting) verdict {
			if v.command != multilang.Emit || v.Message == nil || v.ticked {
				return irrelevant
			}
			return keeps(len(v.Message.Anchors) > 0)
		},
	}}
}

// onFinish makes a watch of a rule about acks and fails. The input is nil if the id is unknown.
func onFinish(ok func(v *sighting, input *delivery) bool) func(*sighting) verdict {
	return func(v *sighting) verdict {
		if v.command != multilang.Ack && v.command != multilang.Fail {
			return irrelevant
		}
		return keeps(ok(v, v.inputs[v.members["id"].String()]))
	}
}

// onAnchors makes a watch of a rule about each anchor of an emit.
func onAnchors(ok func(anchor multilang.Value, input *delivery) bool) func(*sighting) verdict {
	return func(v *sighting) verdict {
		if v.command != multilang.Emit || v.Message == nil || len(v.Message.Anchors) == 0 {
			return irrelevant
		}
		return keeps(!slices.ContainsFunc(v.Message.Anchors, func(anchor multilang.Value) bool {
			return !ok(anchor, v.inputs[anchor.String()])
		}))
	}
}
