package testfile

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/diff"

	"github.com/stormhost/stormhost/internal/rig"
	"github.com/stormhost/stormhost/internal/text"
	"github.com/stormhost/stormhost/internal/yamlfile"
)

// A difference is an expectation that was not met, and how to make it so.
type difference struct {
	in   *yamlfile.Node // the step or case
	path []string       // of the expectation's key in it
	got  string         // what to write there, as YAML; empty if only a person can say
	why  string         // the first line stands alone
}

// complete reports whether all that a step expects can have come. It only counts,
// so that a wrong value is not waited out.
func (s *Step) complete(o *rig.Outcome) bool {
	if len(o.Acks)+len(o.Fails) < len(s.Acks)+len(s.Fails) || (s.Finished != nil && *s.Finished && !o.Finished) {
		return false
	}
	for component, want := range s.Emits {
		got := len(o.Emits)
		if component != "" {
			got = len(emitsOf(o, component))
		}
		if got < len(want) {
			return false
		}
	}
	return len(s.missingLogs(o)) == 0
}

func (s *Step) missingLogs(o *rig.Outcome) []string {
	return slices.DeleteFunc(slices.Clone(s.Logs), func(piece string) bool {
		return slices.ContainsFunc(o.Logs, func(message string) bool { return strings.Contains(message, piece) })
	})
}

// compare lists what differs between a step's expectations and its outcome.
func (s *Step) compare(o *rig.Outcome, ordered bool) (ds []difference) {
	for _, component := range slices.Sorted(maps.Keys(s.Emits)) {
		if d := s.compareEmits(component, emitsOf(o, component), ordered); d.why != "" {
			ds = append(ds, d)
		}
	}
	add := func(key, want, got string) {
		if want != got {
			ds = append(ds, difference{s.Node, []string{key}, got, fmt.Sprintf("%s: want %s, got %s", key, want, got)})
		}
	}
	if s.Acks != nil {
		add("acks", showNumbers(s.Acks), showNumbers(o.Acks))
	}
	add("fails", showNumbers(s.Fails), showNumbers(o.Fails))
	if s.Finished != nil {
		add("finished", show(*s.Finished), show(o.Finished))
	}
	for _, piece := range s.missingLogs(o) {
		why := fmt.Sprintf("logs: no message holds %q; there were %s", piece, text.Clip(showList(o.Logs), 1000))
		ds = append(ds, difference{in: s.Node, path: []string{"logs"}, why: why})
	}
	for _, fault := range o.Faults {
		ds = append(ds, difference{in: s.Node, why: fault})
	}
	return ds
}

func showNumbers(numbers []int) string { return showList(slices.Sorted(slices.Values(numbers))) }

func (s *Step) compareEmits(component string, got []emit, ordered bool) difference {
	want := s.Emits[component]
	wantLines := showEach(want, func(i int) detail { return detailOf(want[i]) })
	all := detailOf(want...)
	gotLines := showEach(got, func(i int) detail {
		if ordered && i < len(want) {
			return detailOf(want[i])
		}
		return all
	})
	if !ordered {
		match(want, got, gotLines)
		slices.Sort(wantLines)
		slices.Sort(gotLines)
	}
	d := difference{in: s.Node, path: []string{"emits"}, got: yamlList(gotLines)}
	if component != "" {
		d.path = append(d.path, component)
	}
	d.why = differ(strings.Join(d.path, " of "), wantLines, gotLines)
	return d
}

func showEach(list []emit, detail func(int) detail) []string {
	lines := make([]string, len(list))
	for i, e := range list {
		lines[i] = e.show(detail(i))
	}
	return lines
}

// match shows each emit of got that meets an expectation in that one's detail.
// The most detailed expectations choose first.
func match(want, got []emit, gotLines []string) {
	matched := make([]bool, len(got))
	for d := withAnchors | withID; d >= 0; d-- {
		open := map[string]int{}
		for _, e := range want {
			if detailOf(e) == d {
				open[e.show(d)]++
			}
		}
		for i, e := range got {
			if line := e.show(d); !matched[i] && open[line] > 0 {
				open[line]--
				matched[i], gotLines[i] = true, line
			}
		}
	}
}

// yamlList puts items on one line if that stays short.
func yamlList(items []string) string {
	if line := "[" + strings.Join(items, ", ") + "]"; len(line) <= 60 {
		return line
	}
	return "- " + strings.Join(items, "\n- ")
}

func (c *Case) compareOutput(got string) []difference {
	if c.Output == nil {
		return nil
	}
	lines := func(s string) []string {
		var list []string
		if s != "" {
			list = strings.Split(strings.TrimSuffix(s, "\n"), "\n")
		}
		if !c.ordered() {
			slices.Sort(list)
		}
		return list
	}
	if why := differ("output", lines(*c.Output), lines(got)); why != "" {
		return []difference{{c.Node, []string{"output"}, show(got), why}}
	}
	return nil
}

func (c *Case) ordered() bool { return c.Ordered == nil || *c.Ordered }

// Limits on the diff that a failure shows.
const (
	shownLines     = 40
	shownLineBytes = 500
)

// differ returns a heading and a diff, or "" if the lines are the same.
func differ(what string, want, got []string) string {
	if slices.Equal(want, got) {
		return ""
	}
	file := func(lines []string) []byte {
		return []byte(strings.Join(append(lines[:len(lines):len(lines)], ""), "\n"))
	}
	const header = 4 // lines, up to the first hunk's own
	lines := strings.Split(strings.TrimSuffix(string(diff.Diff("want", file(want), "got", file(got))), "\n"), "\n")[header:]
	if more := len(lines) - shownLines; more > 0 {
		lines = append(lines[:shownLines], fmt.Sprintf(" ... and %d more lines", more))
	}
	out := what + ": - is wanted, + is what came"
	for _, line := range lines {
		if strings.HasPrefix(line, "@@") {
			line = " ..."
		}
		out += "\n  " + line[:1] + " " + text.Clip(line[1:], shownLineBytes)
	}
	return out
}
