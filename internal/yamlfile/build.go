package yamlfile

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"
)

// A builder turns the parser's tree into nodes, within the limits.
type builder struct {
	file   string
	opts   Options
	built  map[*yaml.Node]*Node // the finished nodes that have an anchor
	filled int                  // bytes that placeholders have put in
}

var knownTags = []string{"!", "!!str", "!!int", "!!float", "!!bool", "!!null", "!!seq", "!!map", "!!merge"}

func (b *builder) build(from *yaml.Node, depth int) (*Node, error) {
	pos := Pos{b.file, from.Line, from.Column}
	if from.Kind == yaml.AliasNode {
		if n := b.built[from.Alias]; n != nil {
			return n, nil
		}
		return nil, mistakeAt(pos, "the alias *%s lies inside its own anchor", from.Value)
	}
	if from.Style&yaml.TaggedStyle != 0 && !slices.Contains(knownTags, from.Tag) {
		return nil, mistakeAt(pos, "unknown YAML tag %q; text that starts with ! needs quotes", from.Tag)
	}
	n := &Node{Pos: pos, size: 1, height: 1}
	var children []*Node
	for _, content := range from.Content {
		child, err := b.build(content, depth+1)
		if err != nil {
			return nil, err
		}
		children = append(children, child)
		n.size, n.height = n.size+child.Collection().size, max(n.height, child.height+1)
		if n.size > maxValues {
			return nil, mistakeAt(pos, "with its aliases written out, this has more than %d values", maxValues)
		}
	}
	if depth+n.height-1 > maxDepth {
		return nil, tooDeep(pos)
	}
	if from.Anchor != "" {
		b.built[from] = n
	}
	switch from.Kind {
	case yaml.SequenceNode:
		n.Kind, n.Items = List, children
	case yaml.MappingNode:
		return n, n.setMembers(children)
	default:
		b.setScalar(n, from)
	}
	return n, nil
}

func tooDeep(pos Pos) error { return mistakeAt(pos, "values are nested more than %d deep", maxDepth) }

func (b *builder) setScalar(n *Node, from *yaml.Node) {
	quoted := from.Style&^yaml.TaggedStyle != 0
	if from.Style&yaml.TaggedStyle != 0 {
		quoted = from.Tag == "!!str" || from.Tag == "!"
	}
	n.Kind, n.Text, n.Partial = Scalar, from.Value, from.Value
	if b.opts.Fill != nil && strings.Contains(n.Text, openMask) {
		last := b.fill(n)
		quoted = quoted || b.readWhole(n, last)
	}
	if n.value = n.Text; !quoted {
		n.merges = n.Text == "<<"
		n.value = resolve(n.Text, b.opts.YAML11)
	}
	if n.value == nil {
		n.Kind = Null
	}
}

// setMembers takes keys and values in turn. A map's own keys win over those
// that << merges in, and earlier merges over later ones.
func (n *Node) setMembers(children []*Node) error {
	n.Kind = Map
	var merged []*Node
	taken := map[string]bool{}
	for pair := range slices.Chunk(children, 2) {
		switch key, value := pair[0], pair[1]; {
		case key.Kind == List || key.Kind == Map:
			return mistakeAt(key.Pos, "a key must be text, not %s", key.Describe())
		case !key.merges:
			n.Keys, n.Items, taken[key.Text] = append(n.Keys, key), append(n.Items, value), true
		case value.Kind == List:
			merged = append(merged, value.Items...)
		default:
			merged = append(merged, value)
		}
	}
	for _, from := range merged {
		if from.Kind != Map {
			return mistakeAt(from.Pos, "<< merges maps, not %s", from.Describe())
		}
		for i, key := range slices.Backward(from.Keys) {
			if !taken[key.Text] {
				n.Keys, n.Items, taken[key.Text] = append(n.Keys, key), append(n.Items, from.Items[i]), true
			}
		}
	}
	return nil
}
