package testfile

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"regexp"
	"strings"
	"sync"

	"go.yaml.in/yaml/v4"

	"github.com/stormhost/stormhost/internal/yamlfile"
)

// Update writes into the file what its cases brought about, where that differs
// from what they expected. Comments and blank lines stay.
func (f *File) Update(results []Result) error {
	var updates []difference
	for _, r := range results {
		updates = append(updates, r.updates...)
	}
	if len(updates) == 0 {
		return nil
	}
	source, err := yamlfile.ReadText(f.Path)
	if err != nil {
		return err
	}
	if source != f.source {
		return fmt.Errorf("%s was not updated: it changed while its cases ran", f.Path)
	}
	updated, err := rewrite(source, updates)
	if err == nil {
		_, err = yamlfile.Parse(f.Path, updated, yamlfile.Options{})
	}
	if err != nil {
		return fmt.Errorf("%s was not updated: %w", f.Path, err)
	}
	return os.WriteFile(f.Path, []byte(updated), 0o666)
}

// blankMark is a comment that carries a blank line through the encoder.
const blankMark = "#stormhost-blank-line"

var blankMarks = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?m)^ *` + blankMark + `$`) })

// plainLines matches text that reads well, and stays the same, as a | block.
var plainLines = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\A([\pL\pN"\[{][\pL\pM\pN\pP\pS \t]*\n)+\z`) })

func rewrite(source string, updates []difference) (string, error) {
	plain := strings.ReplaceAll(source, "\r\n", "\n")
	var document yaml.Node
	if err := yaml.Unmarshal([]byte(plain), &document); err != nil {
		return "", err
	}
	e := editor{lines: strings.Split(plain, "\n"), maps: map[[2]int]*yaml.Node{}}
	e.survey(&document)
	for _, d := range updates {
		if err := set(e.maps[[2]int{d.in.Line, d.in.Column}], d.path, d.got); err != nil {
			return "", fmt.Errorf("line %d: %w", d.in.Line, err)
		}
	}
	var out bytes.Buffer
	encoder := yaml.NewEncoder(&out)
	encoder.SetIndent(2)
	if err := errors.Join(encoder.Encode(&document), encoder.Close()); err != nil {
		return "", err
	}
	updated := blankMarks().ReplaceAllString(out.String(), "")
	if plain != source {
		updated = strings.ReplaceAll(updated, "\n", "\r\n")
	}
	return updated, nil
}

type editor struct {
	lines  []string
	maps   map[[2]int]*yaml.Node // by line and column
	marked int                   // the last line whose blank line is taken care of
}

// survey indexes the maps, and marks the items and keys that follow a blank line.
func (e *editor) survey(n *yaml.Node) {
	if n.Kind == yaml.MappingNode {
		e.maps[[2]int{n.Line, n.Column}] = n
	}
	for i, child := range n.Content {
		starts := n.Kind == yaml.SequenceNode || (n.Kind == yaml.MappingNode && i%2 == 0)
		if starts && n.Style&yaml.FlowStyle == 0 && child.Line > e.marked {
			if e.marked = child.Line; i > 0 && e.followsBlank(child.Line) {
				child.HeadComment = strings.TrimSuffix(blankMark+"\n"+child.HeadComment, "\n")
			}
		}
		e.survey(child)
	}
}

func (e *editor) followsBlank(line int) bool {
	for i := line - 2; i >= 0 && i < len(e.lines); i-- {
		if above := strings.TrimSpace(e.lines[i]); !strings.HasPrefix(above, "#") {
			return above == ""
		}
	}
	return false
}

// set puts a value, given as YAML, at a path of keys within a map.
func set(m *yaml.Node, path []string, value string) error {
	at := 0
	for at < len(m.Content) && m.Content[at].Value != path[0] {
		at += 2
	}
	if at == len(m.Content) {
		m.Content = append(m.Content, &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: path[0]}, &yaml.Node{})
	}
	old := m.Content[at+1]
	if old.Anchor != "" || old.Kind == yaml.AliasNode {
		return fmt.Errorf("%s is shared through a YAML anchor, so change it by hand", path[0])
	}
	if len(path) > 1 {
		if old.Kind != yaml.MappingNode {
			*old = yaml.Node{Kind: yaml.MappingNode}
		}
		return set(old, path[1:], value)
	}
	var parsed yaml.Node
	if err := yaml.Unmarshal([]byte(value), &parsed); err != nil {
		return err
	}
	n := parsed.Content[0]
	if plainLines().MatchString(n.Value) {
		n.Style = yaml.LiteralStyle
	}
	if n.Style == 0 && n.Kind == yaml.SequenceNode && old.LineComment != "" {
		m.Content[at].LineComment = old.LineComment
	} else {
		n.LineComment = old.LineComment
	}
	m.Content[at+1] = n
	return nil
}
