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

// While a file is parsed, the brackets of its placeholders are hidden, since YAML
// would take them for its own inside [a, b]. Each becomes one private-use
// character, which keeps every column right.
const (
	openMask  = "\U0010FF00"
	closeMask = "\U0010FF01"
)

var (
	mask   = strings.NewReplacer("{", openMask, "}", closeMask, "[", "\U0010FF02", "]", "\U0010FF03")
	unmask = strings.NewReplacer(openMask, "{", closeMask, "}", "\U0010FF02", "[", "\U0010FF03", "]")

	placeholder = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`\$\{[\w.\x{80}-\x{FFFF}-]+(\[\d+\])?\}`)
	})
)

func maskPlaceholders(source string) string {
	if !strings.Contains(source, "${") {
		return source
	}
	return placeholder().ReplaceAllStringFunc(source, mask.Replace)
}

// fill replaces the placeholders in a scalar's text, and $${name} by ${name}.
// It reports whether it has also settled the scalar's value.
func (b *builder) fill(n *Node, quoted bool) bool {
	if !strings.Contains(n.Text, openMask) {
		return false
	}
	var out strings.Builder
	var last Filling
	for rest := n.Text; rest != ""; {
		before, after, found := strings.Cut(rest, "$"+openMask)
		if !found {
			out.WriteString(before)
			break
		}
		before, escaped := strings.CutSuffix(before, "$")
		out.WriteString(before)
		var name string
		name, rest, _ = strings.Cut(after, closeMask)
		name = unmask.Replace(name)
		last = Filling{Text: "${" + name + "}"}
		if !escaped {
			filling, err := b.opts.Fill(name)
			if n.Unfilled = cmp.Or(n.Unfilled, err); err == nil {
				last = filling
			}
		}
		if b.filled += len(last.Text); b.filled > MaxBytes {
			n.Unfilled, last = errors.New("the values of the placeholders add up to more than a file may hold"), Filling{}
		}
		out.WriteString(last.Text)
	}
	n.Text = out.String()
	n.value = n.Text
	if quoted || n.Text != last.Text || n.Text == "" || !strings.Contains(`[{"'`, n.Text[:1]) {
		return quoted
	}
	switch whole, err := Parse(b.file, n.Text, Options{YAML11: b.opts.YAML11}); {
	case err != nil:
	case whole.Kind != Scalar && strings.ContainsAny(n.Text[len(n.Text)-1:], "]}"):
		whole.moveTo(n.Pos)
		n.collection = whole
	case whole.Kind == Scalar && last.Unquote:
		n.Text, n.value = whole.Text, whole.Text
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
