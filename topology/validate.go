package topology

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/stormhost/stormhost/internal/text"
	"github.com/stormhost/stormhost/multilang"
)

// MaxTasks is the most tasks that a topology may have.
const MaxTasks = 10_000

// A Mistake is one thing wrong with a topology. Its fields locate it, so that
// a caller who read the topology from a file can point at the line.
type Mistake struct {
	Node    *Node // nil for the topology itself
	Part    Part
	Input   int    // index into Node.Inputs, for the parts of an input
	Key     string // the config key, stream or field at fault
	Message string
}

// A Part is the piece of a topology or node that a [Mistake] lies in.
type Part string

// The parts. The last three belong to an input.
const (
	PartName        Part = "name"
	PartConfig      Part = "config"
	PartID          Part = "id"
	PartParallelism Part = "parallelism"
	PartOutputs     Part = "outputs"
	PartFrom        Part = "from"
	PartStream      Part = "stream"
	PartGrouping    Part = "grouping"
)

// Mistakes is the error of [Topology.Validate].
type Mistakes []Mistake

func (ms Mistakes) Error() string {
	lines := make([]string, len(ms))
	for i, m := range ms {
		if lines[i] = m.Message; m.Node != nil {
			lines[i] = fmt.Sprintf("%s %q: %s", m.Node.Kind(), m.Node.ID, m.Message)
		}
	}
	return strings.Join(lines, "\n")
}

func (ms *Mistakes) add(at Mistake, format string, args ...any) {
	at.Message = fmt.Sprintf(format, args...)
	*ms = append(*ms, at)
}

// Validate returns every mistake in t as [Mistakes], or nil.
func (t *Topology) Validate() error {
	var ms Mistakes
	if !slices.ContainsFunc(t.Nodes, func(n *Node) bool { return n.IsSpout }) {
		ms.add(Mistake{Part: PartName}, "the topology has no spout")
	}
	ms.checkConfig(nil, t.Config)
	tasks := t.ackers()
	for _, n := range t.Nodes {
		ms.checkNode(t, n)
		ms.checkConfig(n, n.Config)
		for i := range n.Inputs {
			ms.checkInput(t, n, i)
		}
		if tasks += t.Tasks(n); tasks > MaxTasks {
			ms.add(Mistake{Node: n, Part: PartParallelism}, "the topology has more than %d tasks", MaxTasks)
			tasks = 0
		}
	}
	if len(ms) == 0 {
		return nil
	}
	return ms
}

func (ms *Mistakes) checkNode(t *Topology, n *Node) {
	at := Mistake{Node: n, Part: PartID}
	switch {
	case n.ID == "":
		ms.add(at, "a %s needs an id", n.Kind())
	case strings.HasPrefix(n.ID, "__"):
		ms.add(at, "id %q starts with __, which Storm reserves", n.ID)
	case t.Node(n.ID) != n:
		ms.add(at, "id %q is used twice", n.ID)
	}
	if n.Component == nil {
		ms.add(at, "%q has nothing to run", n.ID)
	}
	if n.Parallelism < 0 {
		ms.add(Mistake{Node: n, Part: PartParallelism}, "parallelism must be at least 1, not %d", n.Parallelism)
	}
	for _, stream := range slices.Sorted(maps.Keys(n.Streams)) {
		at := Mistake{Node: n, Part: PartOutputs, Key: stream}
		if stream == "" || strings.HasPrefix(stream, "__") {
			ms.add(at, "a stream may not be named %q: Storm reserves names that are empty or start with __", stream)
		}
		seen := map[string]bool{}
		for _, field := range n.Streams[stream] {
			if seen[field] {
				ms.add(at, "stream %q has the field %q twice", stream, field)
			}
			seen[field] = true
		}
	}
}

func (ms *Mistakes) checkInput(t *Topology, n *Node, i int) {
	in := n.Inputs[i]
	at := func(part Part, key string) Mistake { return Mistake{Node: n, Part: part, Input: i, Key: key} }
	if n.IsSpout {
		ms.add(at(PartFrom, in.From), "%q is a spout, so no stream can lead to it", n.ID)
		return
	}
	switch g := in.Grouping; {
	case !slices.Contains(groupingTypes, g.Type):
		ms.add(at(PartGrouping, ""), "unknown grouping %q", g.Type)
	case g.Type == Fields && len(g.Fields) == 0:
		ms.add(at(PartGrouping, ""), "a FIELDS grouping needs the names of its fields")
	case g.Type == Custom && g.Choose == nil:
		ms.add(at(PartGrouping, ""), "a CUSTOM grouping needs a function")
	}
	from := t.Node(in.From)
	if from == nil {
		ids := make([]string, len(t.Nodes))
		for i, n := range t.Nodes {
			ids[i] = n.ID
		}
		ms.add(at(PartFrom, in.From), "no spout or bolt named %q%s", in.From, text.Suggest(in.From, ids))
		return
	}
	fields, declared := from.Streams[in.Stream]
	if !declared {
		hint := text.Suggest(in.Stream, slices.Sorted(maps.Keys(from.Streams)))
		ms.add(at(PartStream, in.Stream), "%q declares no stream %q%s", in.From, in.Stream, cmp.Or(hint, "; list its fields in its outputs"))
		return
	}
	for _, field := range in.Grouping.Fields {
		if !slices.Contains(fields, field) {
			hint := cmp.Or(text.Suggest(field, fields), fmt.Sprintf("; it has %q", fields))
			ms.add(at(PartGrouping, field), "stream %q of %q has no field %q%s", in.Stream, in.From, field, hint)
		}
	}
}

func (ms *Mistakes) checkConfig(n *Node, c Config) {
	for _, key := range slices.Sorted(maps.Keys(c)) {
		if c[key] == nil {
			continue
		}
		at := Mistake{Node: n, Part: PartConfig, Key: key}
		if shown, err := multilang.Encode(c[key]); err != nil {
			ms.add(at, "config %q: %v", key, err)
		} else if want := configWants(key, c[key]); want != "" {
			ms.add(at, "%s must be %s, not %s", key, want, []byte(shown))
		}
	}
}

// configWants says what a key's value should have been, or "" if it is fine.
func configWants(key string, value any) string {
	n, whole := wholeNumber(value)
	if _, isDuration := value.(time.Duration); isDuration {
		whole = false // It would be taken for that many seconds.
	}
	switch key {
	case KeyMessageTimeout, KeySubprocessTimeout, KeyWorkerTimeout, KeyStartTimeout, KeyTasks, KeyMaxParallelism, KeyWorkers:
		if !whole || n < 1 {
			return "a whole number, at least 1"
		}
	case KeyAckers, KeyMaxSpoutPending, KeyTickPeriod:
		if !whole || n < 0 {
			return "a whole number, at least 0"
		}
	case KeyDebug, KeyEnableTimeouts:
		if _, ok := value.(bool); !ok {
			return "true or false"
		}
	case KeyEnvironment:
		if reflect.TypeOf(value).Kind() != reflect.Map {
			return "a map of variables"
		}
	case KeySerializer:
		if class, _ := value.(string); !strings.HasSuffix(class, "storm.multilang.JsonSerializer") {
			return "org.apache.storm.multilang.JsonSerializer, the only wire format here"
		}
	}
	return ""
}
