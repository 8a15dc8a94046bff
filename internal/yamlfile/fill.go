package yamlfile

import (
	"cmp"
	"errors"
	"regexp"
	"strings"
	"sync"
)

// A Filling is the value of a placeholder. It goes in after the file is parsed,
// so that no character of it can change the file's structure.
//
// Where a placeholder is a whole unquoted value, its filling may also be read
// as a number, a boolean, a [list] or a {map}, if text is not what is wanted.
type Filling struct {
	Text string
	// Unquote takes YAML's quotes off a Text that is such a whole value.
	Unquote bool
}

// While a file is parsed, the punctuation in its placeholders is hidden, since
// YAML would take it for its own inside [a, b]. Each such character moves into
// a private-use plane, which keeps every column right.
const (
	maskPlane = 0x10FF00
	openMask  = "$" + string(rune(maskPlane+'{'))
	closeMask = string(rune(maskPlane + '}'))
)

var placeholder = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\$\{[\w.\x{80}-\x{FFFF}-]+(\[\d+\])?(:-[^{}"'\\\r\n]*)?\}`)
})

func maskPlaceholders(source string) string {
	if !strings.Contains(source, "${") {
		return source
	}
	mask := func(r rune) rune {
		if strings.ContainsRune("{}[],:#", r) {
			return r + maskPlane
		}
		return r
	}
	return placeholder().ReplaceAllStringFunc(source, func(s string) string { return strings.Map(mask, s) })
}

func unmask(r rune) rune {
	if r >= maskPlane {
		return r - maskPlane
	}
	return r
}

// fill replaces the placeholders in a scalar's text, and $${name} by ${name}.
func (b *builder) fill(n *Node) (last Filling) {
	var full, partial strings.Builder
	for rest := n.Text; rest != ""; {
		before, after, found := strings.Cut(rest, openMask)
		if !found {
			full.WriteString(before)
			partial.WriteString(before)
			break
		}
		inside, after, _ := strings.Cut(after, closeMask)
		inside, rest = strings.Map(unmask, inside), after
		name, fallback, hasFallback := strings.Cut(inside, ":-")
		before, escaped := strings.CutSuffix(before, "$")
		last = Filling{Text: "${" + inside + "}"}
		given := last.Text
		if !escaped {
			switch filling, err := b.opts.Fill(name); {
			case err == nil:
				last, given = filling, filling.Text
			case hasFallback:
				last.Text = fallback
			default:
				n.Unfilled = cmp.Or(n.Unfilled, err)
			}
		}
		if b.filled += len(last.Text); b.filled > MaxBytes {
			n.Unfilled = errors.New("the values of the placeholders add up to more than a file may hold")
			return Filling{}
		}
		full.WriteString(before + last.Text)
		partial.WriteString(before + given)
	}
	n.Text, n.Partial = full.String(), partial.String()
	return last
}

// readWhole reads a filling that is a whole unquoted value and starts as a list,
// a map or quoted text does. It reports whether it starts so.
func (b *builder) readWhole(n *Node, filling Filling) bool {
	if n.Text == "" || n.Text != filling.Text || !strings.ContainsAny(n.Text[:1], `[{"'`) {
		return false
	}
	switch whole, err := Parse(b.file, n.Text, Options{YAML11: b.opts.YAML11}); {
	case err != nil:
	case whole.Kind != Scalar && strings.ContainsAny(n.Text[len(n.Text)-1:], "]}"):
		whole.moveTo(n.Pos)
		n.collection = whole
	case whole.Kind == Scalar && filling.Unquote:
		n.Text, n.Partial = whole.Text, whole.Text
	}
	return true
}

func (n *Node) moveTo(pos Pos) {
	n.Pos = pos
	for _, key := range n.Keys {
		key.Pos = pos
	}
	for _, item := range n.Items {
		item.moveTo(pos)
	}
}

// ParseValue types a word of the command line: it is a number, a boolean, null,
// a [list], a {map} or "quoted" if it is wholly that, and otherwise text.
// It follows YAML 1.2, as sparse does, so no and 12:30 are text.
func ParseValue(s string) any {
	n := &Node{Text: s}
	if b := new(builder); s != "" && !b.readWhole(n, Filling{Text: s, Unquote: true}) {
		return resolve(s, false)
	}
	n.value = n.Text
	return n.Value()
}
