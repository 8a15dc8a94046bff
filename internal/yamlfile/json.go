package yamlfile

import (
	"encoding/json"
	"errors"
	"strings"
	"unicode/utf8"
)

// ReadJSON is [Read] for a JSON file. A YAML parser will not do for that: it
// refuses escaped surrogate pairs, folds some characters and merges the key <<.
func ReadJSON(path string) (*Node, error) {
	source, err := ReadText(path)
	if err != nil {
		return nil, err
	}
	r := jsonReader{source: source, tokens: json.NewDecoder(strings.NewReader(source)), pos: Pos{path, 1, 1}}
	if bad, ok := errors.AsType[*json.SyntaxError](json.Unmarshal([]byte(source), new(json.RawMessage))); ok {
		return nil, mistakeAt(r.advance(max(int(bad.Offset)-1, 0)), "not valid JSON: %v", bad)
	}
	r.tokens.UseNumber()
	return r.value(1)
}

// A jsonReader makes nodes of JSON that is known to be valid.
type jsonReader struct {
	source string
	tokens *json.Decoder
	offset int // of pos
	pos    Pos
}

// advance moves on to an offset, and returns its place.
func (r *jsonReader) advance(offset int) Pos {
	passed := r.source[r.offset:offset]
	if last := strings.LastIndexByte(passed, '\n'); last >= 0 {
		r.pos.Line, r.pos.Column, passed = r.pos.Line+strings.Count(passed, "\n"), 1, passed[last+1:]
	}
	r.offset, r.pos.Column = offset, r.pos.Column+utf8.RuneCountInString(passed)
	return r.pos
}

func (r *jsonReader) value(depth int) (*Node, error) {
	rest := strings.TrimLeft(r.source[r.tokens.InputOffset():], ",: \t\r\n")
	pos := r.advance(len(r.source) - len(rest))
	if depth > maxDepth {
		return nil, tooDeep(pos)
	}
	token, err := r.tokens.Token()
	switch token := token.(type) {
	case json.Delim:
		return r.collection(&Node{Pos: pos, Kind: map[json.Delim]Kind{'[': List, '{': Map}[token]}, depth)
	case json.Number:
		return &Node{Pos: pos, Kind: Scalar, Text: string(token), value: resolve(string(token), false)}, nil
	}
	return NewNode(pos, token), err
}

func (r *jsonReader) collection(n *Node, depth int) (*Node, error) {
	for r.tokens.More() {
		child, err := r.value(depth + 1)
		switch {
		case err != nil:
			return nil, err
		case n.Kind == Map && len(n.Keys) == len(n.Items):
			n.Keys = append(n.Keys, child)
		default:
			n.Items = append(n.Items, child)
		}
	}
	_, err := r.tokens.Token()
	return n, err
}
