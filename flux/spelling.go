package flux

import (
	"path/filepath"
	"strings"

	"github.com/stormhost/stormhost/internal/yamlfile"
	"github.com/stormhost/stormhost/shell"
	"github.com/stormhost/stormhost/topology"
)

// These are the values of a topology file that can be spelt in several ways.

// A command is a list of words, and where they stand. It has none if it is wrong.
type command struct {
	words []string
	at    *node
}

func (c *command) DecodeYAML(n *node) (ms yamlfile.Mistakes) {
	list := *n.Collection()
	switch {
	case list.Kind == yamlfile.Scalar:
		ms.Add(n, "a command is a list of words, as in [%s]", strings.Join(strings.Fields(n.Text), ", "))
		return ms
	case list.Kind == yamlfile.List && len(list.Items) == 0:
		ms.Add(n, "the command is empty")
		return ms
	case list.Kind == yamlfile.List:
		list.Items = keepShellVariables(list.Items)
	}
	var words []string
	if ms = yamlfile.DecodeAs("command", &list, &words); len(ms) == 0 {
		*c = command{words, &list}
	}
	return ms
}

// keepShellVariables leaves to the shell each ${name} after sh -c that has been
// given no value.
func keepShellVariables(words []*node) []*node {
	kept, inShell := make([]*node, len(words)), false
	for i, word := range words {
		kept[i] = word
		if inShell && word.Kind == yamlfile.Scalar && shells.runsInline(words[i-1].Text) {
			kept[i] = yamlfile.NewNode(word.Pos, word.Partial)
		}
		inShell = inShell || interpreterOf(filepath.Base(word.Text)) == shells
	}
	return kept
}

func (command) DescribeYAML() yamlfile.Object { return yamlfile.Describe([]string{}) }

// outputs are the fields of each stream. A bare list is the default stream's.
type outputs map[string][]string

func (o *outputs) DecodeYAML(n *node) yamlfile.Mistakes {
	if n.Collection().Kind == yamlfile.Map {
		return yamlfile.Decode(n, (*map[string][]string)(o))
	}
	var fields []string
	ms := yamlfile.DecodeAs("outputs", n, &fields)
	if len(ms) == 0 {
		*o = outputs{topology.DefaultStream: fields}
	}
	return ms
}

func (outputs) DescribeYAML() yamlfile.Object {
	return yamlfile.Object{"anyOf": []any{yamlfile.Describe([]string{}), yamlfile.Describe(map[string][]string{})}}
}

// settings are config. Their variables stay as they are written, so 1.10 is not 1.1.
type settings map[string]any

func (s *settings) DecodeYAML(n *node) yamlfile.Mistakes {
	ms := yamlfile.DecodeAs("config", n, (*map[string]any)(s))
	if variables, ok := (*s)[topology.KeyEnvironment].(map[string]any); ok && len(ms) == 0 {
		var written map[string]string
		ms = yamlfile.Decode(n.Collection().Get(topology.KeyEnvironment), &written)
		for name, value := range written {
			variables[name] = value
		}
	}
	return ms
}

func (settings) DescribeYAML() yamlfile.Object { return yamlfile.Describe(map[string]any{}) }

type mode shell.Mode

func (m *mode) DecodeYAML(n *node) (ms yamlfile.Mistakes) {
	var on bool
	switch {
	case strings.EqualFold(n.Text, "auto"):
		*m = mode(shell.Auto)
	case len(yamlfile.Decode(n, &on)) > 0:
		ms.Add(n, "this must be true, false or auto, not %s", n.Describe())
	case on:
		*m = mode(shell.On)
	default:
		*m = mode(shell.Off)
	}
	return ms
}

func (mode) DescribeYAML() yamlfile.Object {
	return yamlfile.Object{"anyOf": []any{yamlfile.Object{"const": "auto"}, yamlfile.Describe(false)}}
}
