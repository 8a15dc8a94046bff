package driver

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/stormhost/stormhost/multilang"
	"github.com/stormhost/stormhost/topology"
)

// Options describe the topology that a component believes itself to be in.
type Options struct {
	Spout  bool
	Config topology.Config

	// Inputs are the streams that a bolt subscribes to. None means one zero
	// Source. Adapters check tuples against the fields, so they are announced
	// only for a component whose streams all have some.
	Inputs []Source
	// Outputs are the fields of each stream that the component emits.
	Outputs map[string][]string
	Direct  []string // those of the outputs that take direct emits

	// Info, if set, replaces all of the above with a task of a real topology,
	// from [topology.Topology.Layout].
	Info *topology.Info

	Timeout   time.Duration // of each wait; 0 means DefaultTimeout
	Extension bool          // offer stormhost's extension in the handshake
	FirstID   int64         // of the tuples, which count up from it; 0 means 1
}

// A Source is where a tuple comes from.
type Source struct {
	Component string // empty means the first input's, or else "source"
	Stream    string // empty means the first input's, or else "default"
	Fields    []string
}

func (s Source) or(fallback Source) Source {
	s.Component, s.Stream = cmp.Or(s.Component, fallback.Component), cmp.Or(s.Stream, fallback.Stream)
	return s
}

var defaultSource = Source{Component: "source", Stream: multilang.DefaultStream}

// standIn fills the nodes of a topology that is laid out and never run.
var standIn = topology.Func(func(topology.Tuple, topology.Emitter) error { return nil })

// sinkID is the made-up bolt that subscribes to every output.
const sinkID = "sink"

// info lays out a topology around the component, so that its handshake is the
// one that a run would write.
func (o Options) info() (*topology.Info, error) {
	if o.Info != nil {
		return o.Info, nil
	}
	t := topology.New("test")
	maps.Copy(t.Config, o.Config)
	node := &topology.Node{IsSpout: o.Spout, Component: standIn, Streams: o.Outputs}
	node.ID = node.Kind()
	t.Nodes = append(t.Nodes, node)
	unknown := o.addSources(t, node)
	if len(o.Outputs) > 0 {
		sink := t.Bolt(unusedID(t, sinkID), standIn)
		for stream := range o.Outputs {
			grouping := topology.Grouping{Type: topology.Shuffle}
			if slices.Contains(o.Direct, stream) {
				grouping.Type = topology.Direct
			}
			sink.Subscribe(node.ID, stream, grouping)
		}
	}
	infos, err := t.Layout()
	if err != nil {
		return nil, err
	}
	info := infos[slices.IndexFunc(infos, func(i *topology.Info) bool { return i.ComponentID == node.ID })]
	for _, id := range unknown {
		delete(info.SourceFields, id)
	}
	return info, nil
}

// addSources subscribes a bolt to made-up spouts, and returns those whose fields
// are unknown.
func (o Options) addSources(t *topology.Topology, bolt *topology.Node) (unknown []string) {
	if o.Spout {
		return nil
	}
	inputs := o.Inputs
	if len(inputs) == 0 {
		inputs = []Source{{}}
	}
	for _, in := range inputs {
		in = in.or(inputs[0].or(defaultSource))
		if n := t.Node(in.Component); n == nil || n == bolt {
			t.Spout(in.Component, standIn)
		}
		if n := t.Node(in.Component); n != bolt {
			n.Streams[in.Stream] = in.Fields
		}
		if in.Fields == nil {
			unknown = append(unknown, in.Component)
		}
		bolt.Inputs = append(bolt.Inputs, topology.Input{
			From: in.Component, Stream: in.Stream, Grouping: topology.Grouping{Type: topology.Shuffle},
		})
	}
	return unknown
}

func unusedID(t *topology.Topology, id string) string {
	for t.Node(id) != nil {
		id += "_"
	}
	return id
}

// firstSource returns the source of a tuple that names none.
func firstSource(info *topology.Info, inputs []Source) Source {
	if len(inputs) > 0 {
		return inputs[0].or(defaultSource)
	}
	for _, component := range slices.Sorted(maps.Keys(info.Sources)) {
		return Source{Component: component, Stream: slices.Min(slices.Collect(maps.Keys(info.Sources[component])))}
	}
	return defaultSource
}

// tasks returns the ids of a component's tasks, in order.
func (d *Driver) tasks(component string) []int {
	var ids []int
	for id, owner := range d.handshake.Context.Tasks {
		if owner == component {
			ids = append(ids, id)
		}
	}
	slices.Sort(ids)
	return ids
}

// subscribers picks the first task of each subscriber, or all for that grouping.
// When no outputs are declared, every emit goes to one task past the last.
func (d *Driver) subscribers(emit *multilang.Message) []int {
	context := &d.handshake.Context
	if len(context.Streams) == 0 {
		return []int{len(context.Tasks) + 1}
	}
	var ids []int
	for component, grouping := range context.Targets[cmp.Or(emit.Stream, multilang.DefaultStream)] {
		tasks := d.tasks(component)
		if grouping.Type != "ALL" {
			tasks = tasks[:1]
		}
		ids = append(ids, tasks...)
	}
	slices.Sort(ids)
	return ids
}
