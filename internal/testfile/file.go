// Package testfile reads, runs and updates the YAML files of `stormhost test`.
package testfile

import (
	"maps"
	"slices"
	"time"

	"github.com/stormhost/stormhost/internal/yamlfile"
)

// A File is one test file.
type File struct {
	yamlfile.Origin
	Topology  string            `yaml:"topology" doc:"The topology under test: a file or a project's folder, relative to this file."`
	Set       map[string]string `yaml:"set" doc:"The values of the topology's placeholders."`
	Component string            `yaml:"component" doc:"The spout or bolt of the topology that cases test, unless they name another."`

	Bolt   []string `yaml:"bolt" doc:"In place of a topology: the command of a bolt."`
	Spout  []string `yaml:"spout" doc:"In place of a topology: the command of a spout."`
	Fields []string `yaml:"fields" doc:"The names of the values that such a bolt is sent."`

	Config    map[string]any `yaml:"config" doc:"Config for every case, over the topology's."`
	Timeout   time.Duration  `yaml:"timeout" doc:"The limit of each wait; 10s by default."`
	Stateless bool           `yaml:"stateless" doc:"The bolts remember nothing, so cases may share a child."`
	Serial    bool           `yaml:"serial" doc:"Run one case at a time, because they share files or servers."`
	Cases     []Case         `yaml:"cases" required:"true"`

	Path   string
	source string
}

// A Case is one test, with a child or a topology of its own.
type Case struct {
	yamlfile.Origin
	Name      string         `yaml:"name" required:"true"`
	Component string         `yaml:"component" doc:"The spout or bolt under test. With none, the whole topology is."`
	Config    map[string]any `yaml:"config" doc:"Config for this case, over the file's."`
	Ordered   *bool          `yaml:"ordered" doc:"False lets emits and lines of output come in any order."`
	Steps     []Step         `yaml:"steps" doc:"With none, a topology runs with its own spouts until they end."`
	Output    *string        `yaml:"output" doc:"All that is printed as a result, by builtins and cleanup hooks."`

	index   int // among the file's cases
	subject subject
}

// A Step is one action and what it must bring about.
type Step struct {
	yamlfile.Origin
	Send   []any  `yaml:"send" doc:"Send a tuple with these values. The first that a case sends is tuple 1."`
	From   string `yaml:"from" doc:"The component that the tuple comes from."`
	Stream string `yaml:"stream" doc:"The stream that the tuple comes on."`
	Tick   string `yaml:"tick" doc:"True sends a tick. In a topology it goes to each bolt with a tick period, or to the bolt named here."`
	Next   int    `yaml:"next" min:"1" doc:"Give a spout this many next commands."`
	Ack    any    `yaml:"ack" doc:"Ack the spout's tuple that has this id."`
	Fail   any    `yaml:"fail" doc:"Fail the spout's tuple that has this id."`
	Close  bool   `yaml:"close" doc:"End the input, and run cleanup hooks."`

	Emits    emits    `yaml:"emits" doc:"Every emit of this step; in a topology, under the id of each bolt to check."`
	Acks     []int    `yaml:"acks" min:"1" doc:"The numbers of all tuples that this step acks."`
	Fails    []int    `yaml:"fails" min:"1" doc:"The numbers of all tuples that this step fails; none by default."`
	Logs     []string `yaml:"logs" doc:"Pieces of text, each of which is in a log message or a reported error."`
	Finished *bool    `yaml:"finished" doc:"Whether the spout has ended its input."`
}

func (s *Step) expects() bool {
	return s.Emits != nil || s.Acks != nil || s.Fails != nil || len(s.Logs) > 0 || s.Finished != nil
}

// Schema returns the JSON Schema of test files.
func Schema() ([]byte, error) { return yamlfile.Schema("stormhost test file", File{}) }

// emits holds the expected emits of each bolt of a topology, or under "" those of
// the one component.
type emits map[string][]emit

func (e *emits) DecodeYAML(n *yamlfile.Node) yamlfile.Mistakes {
	if n.Kind != yamlfile.Map {
		var list []emit
		ms := yamlfile.DecodeAs("emits", n, &list)
		*e = emits{"": list}
		return ms
	}
	ms := yamlfile.Decode(n, (*map[string][]emit)(e))
	if len(n.Keys) == 0 {
		ms.Add(n, "emits names no bolt, so it checks nothing; no emits are [], or in a topology {ID: []}")
	}
	for _, key := range n.Keys {
		if again := n.Key(key.Text); again != key {
			ms.Add(again, "%q is given twice; the first is on line %d", key.Text, key.Line)
		}
	}
	checkNotEmpty(n, &ms, slices.Sorted(maps.Keys(*e))...)
	return ms
}

func (emits) DescribeYAML() yamlfile.Object {
	return either(yamlfile.Describe([]emit{}), yamlfile.Describe(map[string][]emit{}))
}

// An emit is written as its values alone, or in full.
type emit struct{ fullEmit }

type fullEmit struct {
	Values  []any  `yaml:"values" required:"true"`
	Stream  string `yaml:"stream" doc:"The default stream, unless given."`
	Task    int    `yaml:"task" min:"1" doc:"The receiver of a direct emit."`
	Anchors []int  `yaml:"anchors" min:"1" doc:"The numbers of the tuples that it is anchored to; unchecked unless given."`
	ID      any    `yaml:"id" doc:"The id that a spout gave it; unchecked unless given."`
}

func (e *emit) DecodeYAML(n *yamlfile.Node) (ms yamlfile.Mistakes) {
	switch n.Kind {
	case yamlfile.List:
		return yamlfile.Decode(n, &e.Values)
	case yamlfile.Map:
		checkNotEmpty(n, &ms, "anchors", "id")
		return append(ms, yamlfile.Decode(n, &e.fullEmit)...)
	}
	ms.Add(n, "an emit is a list of values, so write [%s] here", n.Describe())
	return ms
}

func (emit) DescribeYAML() yamlfile.Object {
	return either(yamlfile.Object{"type": "array"}, yamlfile.Describe(fullEmit{}))
}

func either(schemas ...yamlfile.Object) yamlfile.Object { return yamlfile.Object{"anyOf": schemas} }
