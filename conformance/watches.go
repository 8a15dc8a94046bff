package conformance

import (
	"slices"
	"unicode/utf8"

	"github.com/stormhost/stormhost/multilang"
)

const wroteNothing = "it wrote nothing"

// frameWatches judge all that any component writes.
func frameWatches() []Case {
	return []Case{{
		name: "stdout/clean", Severity: Fail, unseen: wroteNothing,
		Rule:  "stdout carries frames and nothing else",
		want:  "only frames",
		hint:  "print to stderr or send a log frame; a library may be printing too",
		watch: func(v *sighting) verdict { return keeps(!v.Stray || v.members != nil) },
	}, {
		name: "stdout/pid-first", Severity: Fail, unseen: "it wrote no frame",
		Rule: "the pid is the first frame",
		want: `{"pid":N} before anything else`,
		hint: "do not log or emit until the pid is sent; storm.js sends it when initialize calls done",
		watch: func(v *sighting) verdict {
			if v.pid != 0 || v.Message == nil {
				return irrelevant
			}
			return keeps(v.command == "")
		},
	}, {
		name: "frame/json", Severity: Fail, unseen: "it wrote no frame",
		Rule: "a frame is one JSON object",
		want: `a JSON object, a newline, "end" and a newline`,
		hint: `write frames with a JSON library, one thread at a time, and follow each with an "end" line`,
		watch: func(v *sighting) verdict {
			if v.Stray && v.members["command"].Kind() != multilang.String {
				return irrelevant // It is a print, and not a frame that lacks its "end".
			}
			return keeps(!v.Stray && v.members != nil)
		},
	}, {
		name: "frame/utf8", Severity: Fail, unseen: wroteNothing,
		Rule:  "frames are UTF-8",
		want:  `UTF-8, or \uXXXX escapes`,
		hint:  "set the encoding of stdout yourself, whatever the locale; Storm replaces other bytes",
		watch: func(v *sighting) verdict { return keeps(v.Stray || utf8.ValidString(v.Text)) },
	}, {
		name: "frame/pid", Severity: Fail, unseen: "it sent no pid",
		Rule: "the pid is a JSON number",
		want: `{"pid":4711}`,
		hint: "write the pid without quotes",
		watch: func(v *sighting) verdict {
			if v.members["pid"] == nil || v.command != "" {
				return irrelevant
			}
			return keeps(v.is("pid", multilang.Number))
		},
	}, {
		name: "frame/command", Severity: Fail, unseen: "it wrote no frame after its pid", derails: true,
		Rule: `every frame after the pid has a string "command"`,
		want: `{"command":"..."}`,
		hint: "send the pid once; if this is no frame but a print, send it to stderr",
		watch: func(v *sighting) verdict {
			if v.members == nil || (v.pid == 0 && v.members["pid"] != nil) {
				return irrelevant
			}
			return keeps(v.members["command"].Kind() == multilang.String)
		},
	}, {
		name: "log/text", Severity: Fail, unseen: "it sent no log frame",
		Rule:  `the "msg" of a log frame is a string`,
		want:  `{"command":"log","msg":"text"}`,
		hint:  "turn the value into a string first; Apache's storm.py does not",
		watch: on(multilang.Log, func(v *sighting) bool { return v.is("msg", multilang.String) }),
	}, {
		name: "log/level", Severity: Warn, unseen: "it sent no log frame",
		Rule: `the "level" of a log frame is a number from 0 (trace) to 4 (error)`,
		want: `"level":2, or no level`,
		hint: "any other level is logged as info",
		watch: on(multilang.Log, func(v *sighting) bool {
			level, ok := v.members["level"].Int()
			return v.members["level"] == nil || (ok && level >= multilang.LevelTrace && level <= multilang.LevelError)
		}),
	}, {
		name: "error/text", Severity: Fail, unseen: "it sent no error frame",
		Rule:  `the "msg" of an error frame is a string`,
		want:  `{"command":"error","msg":"text"}`,
		hint:  "send the exception's text, not the exception",
		watch: on(multilang.Error, func(v *sighting) bool { return v.is("msg", multilang.String) }),
	}, {
		name: "error/none", Severity: Warn, unseen: "it wrote no frame after its pid",
		Rule: "ordinary work reports no error",
		want: "no error frame",
		hint: "if the component is right to complain, give it what it needs with --input, -o or --env",
		watch: func(v *sighting) verdict {
			if v.command == "" {
				return irrelevant
			}
			return keeps(v.command != multilang.Error)
		},
	}, {
		name: "metrics/name", Severity: Fail, unseen: "it sent no metrics frame",
		Rule: `a metrics frame has a "name"`,
		want: `{"command":"metrics","name":"seen","params":1}`,
		hint: "the name must be a string, and not empty",
		watch: on(multilang.Metrics, func(v *sighting) bool {
			return v.members["name"].Kind() == multilang.String && v.members["name"].String() != ""
		}),
	}, {
		name: "metrics/registered", Severity: Warn, unseen: "it sent no metrics frame of its own accord",
		Rule:  "a metric must be registered by Java code",
		want:  "no metrics frame, unless a Java wrapper registers the name",
		hint:  "stormhost accepts any name, but Storm dies of one that is not registered, and Flux and streamparse register none",
		watch: on(multilang.Metrics, func(*sighting) bool { return false }),
	}}
}

// knownCommands makes a watch for commands other than those of every component.
func knownCommands(own ...multilang.Command) func(*sighting) verdict {
	known := append([]multilang.Command{multilang.Emit, multilang.Sync, multilang.Log, multilang.Error, multilang.Metrics}, own...)
	return func(v *sighting) verdict {
		if v.members["command"].Kind() != multilang.String {
			return irrelevant
		}
		return keeps(slices.Contains(known, v.command))
	}
}

func spoutWatches() []Case {
	return []Case{{
		name: "frame/known-command", Severity: Fail, unseen: "it wrote no frame after its pid",
		Rule:  "a spout sends only emit, sync, log, error and metrics",
		want:  "one of those commands",
		hint:  "Storm dies of any other, and of ack and fail, which only bolts send",
		watch: knownCommands(),
	}}
}
