package runtime

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"

	"github.com/stormhost/stormhost/topology"
)

// A node is what the tasks of one spout or bolt share.
type node struct {
	*topology.Node
	tasks   []*task
	taskIDs []int
	bolts   []*bolt
	outputs []*edge
	stage   *stage

	hasAcked           atomic.Bool
	poisoned           atomic.Bool    // some tuple has killed one of its tasks
	warned             sync.Map       // the kinds of warning that were given
	failures, timeouts rate.Sometimes // of the lines that report those
	errorsMu           sync.Mutex
	errors             []ErrorReport
	lastCrash          string // the cause of the last one that was shown in full
}

func (n *node) String() string { return fmt.Sprintf("%s %q", n.Kind(), n.ID) }

// An edge is one subscription.
type edge struct {
	topology.Input
	to   *node
	kind routing
	key  []int // positions of the grouping's fields
	back bool  // it closes a cycle, so it must never block
}

// A routing is a way to choose tasks. Several groupings may share one.
type routing int

const (
	anyTask routing = iota
	byKey
	byPartialKey
	firstTask
	everyTask
	namedTask
	chosenTasks
)

var routings = map[topology.GroupingType]routing{
	topology.Fields: byKey, topology.PartialKey: byPartialKey, topology.Global: firstTask,
	topology.All: everyTask, topology.Direct: namedTask, topology.Custom: chosenTasks,
}

// A stage is a node, or all the nodes of a cycle. A drain closes it as one.
type stage struct {
	nodes    []*node
	cyclic   bool
	upstream []*stage
}

func (s *stage) String() string {
	var names []string
	for _, n := range s.nodes {
		names = append(names, fmt.Sprintf("%q", n.ID))
	}
	return strings.Join(names, ", ")
}

// plan makes the run's nodes, edges, stages and tasks.
func (r *run) plan(t *topology.Topology, infos []*topology.Info) {
	byID := map[string]*node{}
	for _, n := range t.Nodes {
		const gap = 10 * time.Second
		byID[n.ID] = &node{Node: n, failures: rate.Sometimes{Interval: gap}, timeouts: rate.Sometimes{Interval: gap}}
		r.nodes = append(r.nodes, byID[n.ID])
	}
	for _, to := range r.nodes {
		for _, in := range to.Subscriptions() {
			from := byID[in.From]
			from.outputs = append(from.outputs, newEdge(in, from, to))
		}
	}
	r.findStages(byID)
	for _, info := range infos {
		r.addTask(byID[info.ComponentID], info)
	}
	for _, t := range r.tasks {
		t.connect()
	}
}

func newEdge(in topology.Input, from, to *node) *edge {
	e := &edge{Input: in, to: to, kind: routings[in.Grouping.Type]}
	for _, field := range in.Grouping.Fields {
		e.key = append(e.key, slices.Index(from.Streams[in.Stream], field))
	}
	switch {
	case e.key != nil:
	case e.kind == byKey:
		e.kind = firstTask
	case e.kind == byPartialKey:
		e.key = []int{0}
	}
	return e
}

// findStages is Kosaraju's algorithm, which gives the stages upstream first.
// The first search starts at the spouts, so that back edges point toward them.
func (r *run) findStages(byID map[string]*node) {
	var finished []*node
	onPath := map[*node]bool{}
	var descend func(*node)
	descend = func(n *node) {
		if _, seen := onPath[n]; seen {
			return
		}
		onPath[n] = true
		for _, e := range n.outputs {
			e.back = onPath[e.to]
			descend(e.to)
		}
		onPath[n] = false
		finished = append(finished, n)
	}
	for _, spouts := range []bool{true, false} {
		for _, n := range r.nodes {
			if n.IsSpout == spouts {
				descend(n)
			}
		}
	}

	var gather func(*node, *stage)
	gather = func(n *node, s *stage) {
		n.stage, s.nodes = s, append(s.nodes, n)
		for _, in := range n.Inputs {
			switch from := byID[in.From]; from.stage {
			case nil:
				s.cyclic = true
				gather(from, s)
			case s:
				s.cyclic = true
			default:
				s.upstream = append(s.upstream, from.stage)
			}
		}
	}
	for _, n := range slices.Backward(finished) {
		if n.stage == nil {
			r.stages = append(r.stages, new(stage))
			gather(n, r.stages[len(r.stages)-1])
		}
	}
}

// connect gives a task its streams and routes.
func (t *task) connect() {
	o := &t.out
	o.streams = map[string]*stream{}
	for name := range t.node.Streams {
		o.streams[name] = &stream{source: t.source(name)}
	}
	lanes := map[*node][]*lane{} // One per receiver keeps the order across streams.
	for _, e := range t.node.outputs {
		if lanes[e.to] == nil {
			for _, b := range e.to.bolts {
				lanes[e.to] = append(lanes[e.to], &lane{to: b})
			}
		}
		n := len(e.to.bolts)
		r := &route{edge: e, lanes: lanes[e.to], cursor: (t.info.Index + n - 1) % n}
		if e.kind == byPartialKey {
			r.sent = make([]int64, n)
		}
		if o.streams[e.Stream] == nil {
			o.streams[e.Stream] = &stream{source: t.source(e.Stream)}
		}
		o.streams[e.Stream].routes = append(o.streams[e.Stream].routes, r)
	}
	o.usual = o.streams[topology.DefaultStream]
	if o.usual == nil && t.node.AnyOutput {
		o.usual = &stream{source: t.source("")}
	}
	o.timer = time.AfterFunc(time.Hour, t.Flush)
	o.timer.Stop()
}
