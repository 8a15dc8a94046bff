package topology

import "github.com/stormhost/stormhost/multilang"

// DefaultStream is the stream that needs no name.
const DefaultStream = multilang.DefaultStream

// A Topology is a graph of spouts and bolts. Mistakes in it are not reported as
// it is built, but all at once by [Topology.Validate] or when it is run.
type Topology struct {
	Name   string
	Config Config // Storm's keys and the user's own; all reach every component
	Nodes  []*Node
}

// A Node is one spout or bolt of a topology.
type Node struct {
	ID          string
	IsSpout     bool
	Component   Component
	Parallelism int                 // 0 means 1
	Streams     map[string][]string // the fields of each stream that it emits
	Inputs      []Input
	Config      Config // overrides the topology's

	// Acks says whether the bolt acks its input. If it does not, reading a tuple
	// finishes it. Nil means true unless the topology has 0 ackers.
	Acks *bool
	// Stateless says that a restart loses nothing that the bolt has learnt.
	Stateless bool
	// AnyOutput turns off the checks of emits against Streams, for a component
	// whose outputs are unknown. Undeclared streams then join the default one.
	AnyOutput bool
}

// An Input subscribes a bolt to one stream of another node.
type Input struct {
	From     string
	Stream   string
	Grouping Grouping
}

// New returns an empty topology.
func New(name string) *Topology { return &Topology{Name: name, Config: Config{}} }

// Spout adds a spout.
func (t *Topology) Spout(id string, c Component) Builder { return t.add(id, c, true) }

// Bolt adds a bolt.
func (t *Topology) Bolt(id string, c Component) Builder { return t.add(id, c, false) }

func (t *Topology) add(id string, c Component, spout bool) Builder {
	n := &Node{ID: id, IsSpout: spout, Component: c, Streams: map[string][]string{}, Config: Config{}}
	t.Nodes = append(t.Nodes, n)
	return Builder{n}
}

// Node returns the node with the given id, or nil.
func (t *Topology) Node(id string) *Node {
	for _, n := range t.Nodes {
		if n.ID == id {
			return n
		}
	}
	return nil
}

// Kind returns "spout" or "bolt".
func (n *Node) Kind() string {
	if n.IsSpout {
		return "spout"
	}
	return "bolt"
}

// A Builder fills in the [Node] that was just added. Its methods chain.
type Builder struct{ node *Node }

// Outputs declares the fields of the default stream.
func (b Builder) Outputs(fields ...string) Builder { return b.Stream(DefaultStream, fields...) }

// Stream declares a named stream and its fields.
func (b Builder) Stream(name string, fields ...string) Builder {
	b.node.Streams[name] = fields
	return b
}

// Parallelism sets the number of tasks, each with its own state or process.
func (b Builder) Parallelism(n int) Builder {
	b.node.Parallelism = n
	return b
}

// Config sets a config key for this node alone.
func (b Builder) Config(key string, value any) Builder {
	b.node.Config[key] = value
	return b
}

// Acks sets [Node.Acks].
func (b Builder) Acks(acks bool) Builder {
	b.node.Acks = &acks
	return b
}

// Stateless sets [Node.Stateless].
func (b Builder) Stateless() Builder {
	b.node.Stateless = true
	return b
}

// Subscribe makes the bolt receive a stream. As on Storm, a second subscription
// to the same stream replaces the first.
func (b Builder) Subscribe(from, stream string, g Grouping) Builder {
	b.node.Inputs = append(b.node.Inputs, Input{From: from, Stream: stream, Grouping: g})
	return b
}

// Shuffle spreads a node's default stream over the bolt's tasks.
func (b Builder) Shuffle(from string) Builder {
	return b.Subscribe(from, DefaultStream, Grouping{Type: Shuffle})
}

// Fields sends tuples of a node's default stream that agree in the given fields
// to the same task.
func (b Builder) Fields(from string, fields ...string) Builder {
	return b.Subscribe(from, DefaultStream, Grouping{Type: Fields, Fields: fields})
}

// Global sends a node's default stream to the bolt's first task.
func (b Builder) Global(from string) Builder {
	return b.Subscribe(from, DefaultStream, Grouping{Type: Global})
}

// All copies a node's default stream to each of the bolt's tasks.
func (b Builder) All(from string) Builder {
	return b.Subscribe(from, DefaultStream, Grouping{Type: All})
}
