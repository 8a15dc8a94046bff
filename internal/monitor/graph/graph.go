// Package graph writes a topology in the languages of diagram tools.
//
// Nodes get made-up names and carry their ids only as quoted labels, so no id
// can be read as a keyword, as markup or as another node.
package graph

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/stormhost/stormhost/internal/text"
	"github.com/stormhost/stormhost/topology"
)

// Mermaid returns a flowchart of t, which must be valid.
func Mermaid(t *topology.Topology) string {
	return "flowchart LR\n" + notation{
		spout: "  n%d([%s])\n", bolt: "  n%d[%s]\n", edge: "  n%[1]d -->|%[3]s| n%[2]d\n", quote: quoteMermaid,
	}.write(t)
}

// DOT returns a Graphviz graph of t, which must be valid.
func DOT(t *topology.Topology) string {
	return "digraph " + quoteDOT(text.EscapeLine(t.Name)) + " {\n  rankdir=LR;\n  node [shape=box];\n" + notation{
		spout: "  n%d [label=%s, style=rounded];\n", bolt: "  n%d [label=%s];\n", edge: "  n%d -> n%d [label=%s];\n", quote: quoteDOT,
	}.write(t) + "}\n"
}

// Label describes a subscription in one line, such as "errors: fields(host)".
// The default stream goes unnamed.
func Label(in topology.Input) string {
	label := strings.ReplaceAll(strings.ToLower(string(in.Grouping.Type)), "_", " ")
	if len(in.Grouping.Fields) > 0 {
		label += "(" + strings.Join(in.Grouping.Fields, ", ") + ")"
	}
	if in.Stream != topology.DefaultStream {
		label = in.Stream + ": " + label
	}
	return text.EscapeLine(label)
}

// A notation has the formats of a language's lines.
type notation struct {
	spout, bolt string // take a number and a label
	edge        string // takes two numbers and a label
	quote       func(string) string
}

func (n notation) write(t *topology.Topology) string {
	var out strings.Builder
	numbers := map[string]int{}
	for i, node := range t.Nodes {
		numbers[node.ID] = i + 1
		label, format := text.EscapeLine(node.ID), n.bolt
		if tasks := t.Tasks(node); tasks > 1 {
			label += fmt.Sprintf(" ×%d", tasks)
		}
		if node.IsSpout {
			format = n.spout
		}
		fmt.Fprintf(&out, format, i+1, n.quote(label))
	}
	for i, node := range t.Nodes {
		for _, in := range node.Subscriptions() {
			fmt.Fprintf(&out, n.edge, numbers[in.From], i+1, n.quote(Label(in)))
		}
	}
	return out.String()
}

// quoteDOT also covers "&", since Graphviz reads HTML entities in any label.
func quoteDOT(s string) string {
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, `&`, `&amp;`).Replace(s) + `"`
}

// quoteMermaid writes as numbered entities all but the plainest characters. Even
// in quotes Mermaid reads HTML, Markdown, mathematics, icons and directives.
func quoteMermaid(s string) string {
	var out strings.Builder
	runes := []rune(s)
	isWord := func(i int) bool {
		return i >= 0 && i < len(runes) && (unicode.IsLetter(runes[i]) || unicode.IsDigit(runes[i]))
	}
	for i, r := range runes {
		plain := isWord(i) || r > unicode.MaxASCII || strings.ContainsRune(" (,", r)
		switch r {
		case '_', '-', '.': // inside a word they start no emphasis or list
			plain = isWord(i-1) && isWord(i+1)
		case ':': // "fa:fa-name" is an icon
			plain = i+1 < len(runes) && runes[i+1] == ' '
		case ')': // "1) " starts a list
			plain = i == len(runes)-1 && strings.Contains(s, "(")
		}
		if plain {
			out.WriteRune(r)
		} else {
			fmt.Fprintf(&out, "#%d;", r)
		}
	}
	return `"` + out.String() + `"`
}
