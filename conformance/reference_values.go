package conformance

import (
	"strings"
)

func valueProbes() []Case {
	const wantEcho = "the value, emitted unchanged"
	return []Case{{
		name: "value/scalars", Severity: Fail, probe: echoing(0, `[null,true,false,0,-1,2.5,"","0",[],{}]`),
		Rule: "null, booleans, numbers and empty values keep their types", want: wantEcho,
		hint: "decode into types that tell these apart",
	}, {
		name: "value/nested", Severity: Fail, probe: echoing(0, strings.Repeat(`{"k":[`, 20)+"1"+strings.Repeat("]}", 20)),
		Rule: "arrays and objects nest", want: wantEcho,
		hint: "pass values on as the JSON library decoded them",
	}, {
		name: "value/escapes", Severity: Fail, probe: echoing(0, `"\"\\\/\t\u0000\r\nend\n\u2028\ud83d\ude00"`),
		Rule: `a string may hold any escape, and a line "end"`, want: wantEcho,
		hint: "let a JSON library read and write strings",
	}, {
		name: "value/utf8", Severity: Fail, probe: echoing(0, `"`+placeholder+`"`),
		Rule: "text outside ASCII stays as it is", want: wantEcho,
		hint: "decode stdin and encode stdout as UTF-8, exactly once",
	}, {
		name: "value/split-character", Severity: Fail, probe: echoing(dripped, `"`+placeholder+`"`),
		Rule: "a read may end inside a character", want: wantEcho,
		hint: "collect bytes, and decode only whole frames",
	}, {
		name: "value/large", Severity: Fail, probe: echoing(0, `"`+strings.Repeat("x", 1<<20)+`"`),
		Rule: "a value may be a megabyte long", want: wantEcho,
		hint: "put no limit on a line's length, and repeat a partial write",
	}, {
		name: "value/int64", Severity: Warn, probe: echoing(0, `[9007199254740993,-9223372036854775807]`),
		Rule: "64-bit integers keep every digit", want: wantEcho,
		hint: "a double holds only 53 bits; users of this adapter must pass larger integers as strings",
	}, {
		name: "value/float", Severity: Warn, probe: echoing(0, `[1.0,0.30000000000000004,1e-7]`),
		Rule: "floats stay floats, with every digit", want: wantEcho,
		hint: "write 17 significant digits, not 15, and keep the point of 1.0: a fields grouping takes 1 for another key",
	}}
}

func echoing(drip int, value string) func(*suite) error {
	return with(func(s *suite, c *child) error {
		c.Drip = drip
		c.Rewrite = raw
		return s.produces(c, "echo", value, emission{value: raw(value)})
	})
}
