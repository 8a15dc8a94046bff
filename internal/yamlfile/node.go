// Package yamlfile reads the YAML files that users write, and reports every
// mistake in one with its line and column.
//
// [Read] turns a file into a tree of [Node]. [Decode] fills a struct from a
// node, and [Schema] describes that same struct as JSON Schema. Both follow
// these tags on its fields:
//
//	yaml:"key"       the key; ",inline" takes in a struct's own fields
//	doc:"..."        the description in the schema
//	required:"true"  the key must have a value
//	enum:"a,b"       the strings allowed, in any letter case
//	min:"1"          the least number allowed
package yamlfile

import (
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/stormhost/stormhost/internal/text"
)

// A Pos is a place in a file. Line and Column count from 1, and are 0 if unknown.
type Pos struct {
	File         string
	Line, Column int
}

func (p Pos) String() string {
	switch {
	case p.Line == 0:
		return p.File
	case p.Column == 0:
		return fmt.Sprintf("%s:%d", p.File, p.Line)
	}
	return fmt.Sprintf("%s:%d:%d", p.File, p.Line, p.Column)
}

// A Kind is the shape of a [Node].
type Kind int

// The kinds.
const (
	Null Kind = iota
	Scalar
	List
	Map
)

// A Node is one value of a file. Aliases and merge keys are already resolved,
// so a node may stand in several places.
type Node struct {
	Pos
	Kind  Kind
	Text  string  // a scalar as it is written, whatever its type
	Items []*Node // the items of a list, or the values of a map
	Keys  []*Node // the keys of a map, in step with Items

	// Unfilled says why a placeholder still stands in Text. Decoding the node
	// reports it as a mistake.
	Unfilled error
	// Partial is Text with the placeholders that were given no value left as they
	// are written, defaults and all. It serves text that has a ${syntax} of its own.
	Partial string

	value      any   // a scalar's bool, number or string
	collection *Node // the list or map that a filled-in Text also spells
	merges     bool  // it is << without quotes
	size       int   // of the tree with its aliases written out
	height     int
}

// NewNode is the inverse of [Node.Value]. All of the value stands at pos.
func NewNode(pos Pos, value any) *Node {
	n := &Node{Pos: pos}
	switch v := value.(type) {
	case nil:
	case []any:
		n.Kind = List
		for _, item := range v {
			n.Items = append(n.Items, NewNode(pos, item))
		}
	case map[string]any:
		n.Kind = Map
		for _, key := range slices.Sorted(maps.Keys(v)) {
			n.Keys, n.Items = append(n.Keys, NewNode(pos, key)), append(n.Items, NewNode(pos, v[key]))
		}
	case int64:
		return NewNode(pos, int(v))
	default:
		n.Kind, n.Text, n.value = Scalar, fmt.Sprint(v), v
		n.Partial = n.Text
	}
	return n
}

// Set adds a key to a map, or replaces its value.
func (n *Node) Set(key string, value *Node) {
	if i := slices.Index(n.Keys, n.Key(key)); i >= 0 {
		n.Items[i] = value
		return
	}
	n.Keys, n.Items = append(n.Keys, NewNode(value.Pos, key)), append(n.Items, value)
}

// Get returns the value of a map's key, or nil. n may be nil.
func (n *Node) Get(key string) *Node {
	if n == nil {
		return nil
	}
	for i, k := range slices.Backward(n.Keys) {
		if k.Text == key {
			return n.Items[i]
		}
	}
	return nil
}

// Key returns the node of the key itself, or n if it has no such key.
func (n *Node) Key(key string) *Node {
	for _, k := range slices.Backward(n.Keys) {
		if k.Text == key {
			return k
		}
	}
	return n
}

// At follows a path of keys as far as it exists, to find a place for a mistake.
func (n *Node) At(path ...string) *Node {
	for _, key := range path {
		next := n.Get(key)
		if next == nil {
			break
		}
		n = next
	}
	return n
}

// IsEmpty reports whether n is nil, null or "".
func (n *Node) IsEmpty() bool {
	return n == nil || n.Kind == Null || (n.Kind == Scalar && n.Text == "")
}

// Collection returns n, or else the list or map that a placeholder put there.
// Such a value stays text for a reader that wants text.
func (n *Node) Collection() *Node {
	if n.collection != nil {
		return n.collection
	}
	return n
}

// Value returns n as nil, a bool, int, *big.Int, float64, string, []any or
// map[string]any.
func (n *Node) Value() any { return n.valueOf(new(Mistakes)) }

func (n *Node) valueOf(ms *Mistakes) any {
	ms.filled(n)
	switch n = n.Collection(); n.Kind {
	case List:
		list := make([]any, len(n.Items))
		for i, item := range n.Items {
			list[i] = item.valueOf(ms)
		}
		return list
	case Map:
		members := make(map[string]any, len(n.Items))
		for i, key := range n.Keys {
			ms.filled(key)
			members[key.Text] = n.Items[i].valueOf(ms)
		}
		return members
	}
	return n.value
}

// Describe names the value in a message: `a list`, `7`, `"seven"`.
func (n *Node) Describe() string {
	switch n.Kind {
	case Null:
		return "nothing"
	case List:
		return "a list"
	case Map:
		return "a map"
	}
	if _, isText := n.value.(string); isText {
		return strconv.Quote(text.Clip(n.Text, 60))
	}
	return text.Clip(n.Text, 60)
}
