package testfile

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"go.yaml.in/yaml/v4"
)

// An edit replaces a range of a file's bytes.
type edit struct {
	from, to int
	text     string
}

// splice makes updates by editing the text, since a YAML encoder would lay out the
// whole file anew.
func splice(source string, updates []update) (string, error) {
	root := new(yaml.Node)
	for decoder := yaml.NewDecoder(strings.NewReader(source)); root.Kind != yaml.MappingNode; {
		var document yaml.Node
		if err := decoder.Decode(&document); err != nil {
			return "", err
		}
		root = document.Content[0]
	}
	s := newScanner(source)
	var edits []edit
	for len(updates) > 0 {
		u, used := updates[0], 1
		m, path := descend(root, slices.Concat(u.owner, u.path))
		if m == nil || len(path) > len(u.path) {
			return "", fmt.Errorf("line %d: %s is shared through a YAML anchor, so change it by hand", u.line, u.path[0])
		}
		flow := m.Style&yaml.FlowStyle != 0
		value := layOut(u.value, flow)
		if len(path) > 1 { // The map that holds it is new, so its siblings go in with it.
			for used < len(updates) && slices.Equal(updates[used].owner, u.owner) && len(updates[used].path) > 1 {
				used++
			}
			value = layOutMap(updates[:used], flow)
		}
		edits, updates = append(edits, s.set(m, path[0], value)...), updates[used:]
	}
	return applyEdits(source, edits), nil
}

// descend follows a path to the map that has, or lacks, its last key, or to one
// that lacks an earlier key. It returns the rest of the path, or no map if a part
// of the way is shared.
func descend(n *yaml.Node, path []string) (*yaml.Node, []string) {
	var next *yaml.Node
	if index, err := strconv.Atoi(path[0]); err == nil && n.Kind == yaml.SequenceNode {
		next = n.Content[index]
	} else {
		_, next = member(n, path[0])
	}
	switch {
	case next != nil && (next.Anchor != "" || next.Kind == yaml.AliasNode):
		return nil, nil
	case next == nil || len(path) == 1:
		return n, path
	}
	return descend(next, path[1:])
}

func member(m *yaml.Node, name string) (key, value *yaml.Node) {
	for pair := range slices.Chunk(m.Content, 2) {
		if pair[0].Value == name {
			return pair[0], pair[1]
		}
	}
	return nil, nil
}

// set returns the edits that give a key of a map a value from [layOut]. Comments
// within the old value move to above the key.
func (s *scanner) set(m *yaml.Node, name, value string) []edit {
	flow, indent := m.Style&yaml.FlowStyle != 0, "\n"+strings.Repeat(" ", m.Content[0].Column-1)
	value = strings.ReplaceAll(value, "\n", indent)
	key, old := member(m, name)
	if key == nil {
		s.rewind(m)
		for _, n := range m.Content {
			s.pass(n)
		}
		if flow {
			return []edit{{s.at, s.at, ", " + name + ":" + value}}
		}
		s.passDeeperComments(len(indent) - 1)
		return []edit{{s.at, s.at, indent + name + ":" + value}}
	}
	start := s.rewind(key)
	s.pass(key)
	from := s.at
	s.pass(old)
	to, above := s.at, ""
	for _, comment := range s.comments {
		above += comment + indent
	}
	if head, body, isBlock := strings.Cut(value, "\n"); isBlock {
		value = head + s.passLine() + "\n" + body
		to = s.at
	}
	return []edit{{start, start, above}, {from, to, ":" + value}}
}

var (
	// plainLines matches text that reads well, and stays the same, as a | block.
	plainLines = pattern(`\A([\pL\pN"\[{][\pL\pM\pN\pP\pS \t]*\n)+\z`)
	plainKey   = pattern(`\A\w[\w-]*\z`)
)

// pattern spares the commands that edit nothing the time to compile.
func pattern(expr string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expr) })
}

// layOut returns the value of an update as it follows a key's colon, indented for
// a key in the first column.
func layOut(value string, flow bool) string {
	items, isBlock := strings.CutPrefix(value, "- ")
	switch text, _ := strconv.Unquote(value); {
	case isBlock && flow:
		return " [" + strings.ReplaceAll(items, "\n- ", ", ") + "]"
	case isBlock:
		return nest("\n" + value)
	case !flow && plainLines().MatchString(text):
		return " |" + nest("\n"+strings.TrimSuffix(text, "\n"))
	}
	return " " + value
}

// layOutMap is [layOut] for the emits of several bolts.
func layOutMap(updates []update, flow bool) string {
	var members []string
	for _, u := range updates {
		key := u.path[1]
		if !plainKey().MatchString(key) {
			key = show(key)
		}
		members = append(members, key+":"+layOut(u.value, flow))
	}
	if flow {
		return " {" + strings.Join(members, ", ") + "}"
	}
	return nest("\n" + strings.Join(members, "\n"))
}

func nest(lines string) string { return strings.ReplaceAll(lines, "\n", "\n  ") }

// applyEdits keeps the order of edits at one place, and the file's kind of line end.
func applyEdits(source string, edits []edit) string {
	newline := cmp.Or(lineEnd().FindString(source), "\n")
	slices.SortStableFunc(edits, func(a, b edit) int { return a.from - b.from })
	var out strings.Builder
	done := 0
	for _, e := range edits {
		out.WriteString(source[done:max(done, e.from)])
		out.WriteString(strings.ReplaceAll(e.text, "\n", newline))
		done = e.to
	}
	return out.String() + cmp.Or(source[done:], newline)
}
