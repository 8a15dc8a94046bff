package testfile

import (
	"maps"
	"slices"
	"strings"

	"github.com/stormhost/stormhost/internal/rig"
	"github.com/stormhost/stormhost/internal/text"
	"github.com/stormhost/stormhost/internal/yamlfile"
	"github.com/stormhost/stormhost/topology"
)

// The keys of a step that make no sense for each kind of subject.
var misplaced = map[string][]string{
	"bolt":     {"next", "ack", "fail", "finished"},
	"spout":    {"send", "from", "stream", "tick", "acks", "fails"},
	"topology": {"next", "ack", "fail", "finished"},
}

func (s subject) kind() string {
	if s.node == nil {
		return "topology"
	}
	return s.node.Kind()
}

// check finds what could never work in a case, and fills in each tuple's source.
func (c *Case) check(ms *yamlfile.Mistakes) {
	kind, sent := c.subject.kind(), 0
	checkNotEmpty(c.Node, ms, "output")
	if len(c.Steps) == 0 && kind != "topology" && c.Output == nil {
		ms.Add(c.Node, "this case has no steps")
	}
	for i := range c.Steps {
		s, before := &c.Steps[i], len(*ms)
		for _, key := range misplaced[kind] {
			if s.Node.Get(key) != nil {
				ms.Add(s.Node.Key(key), "%s does not apply to a %s, which is what this case tests", key, kind)
			}
		}
		switch {
		case len(*ms) > before:
		case count(s.Send != nil, s.Tick != "", s.Next > 0, s.Ack != nil, s.Fail != nil, s.Close) != 1:
			ms.Add(s.Node, "a step needs exactly one of send, tick, next, ack, fail and close")
		case s.Close && i < len(c.Steps)-1:
			ms.Add(s.Node, "close must be the last step")
		case s.Send != nil:
			sent++
			c.subject.checkSend(s, ms)
		case s.From != "" || s.Stream != "":
			ms.Add(s.Node, "from and stream go with send")
		case s.Tick != "":
			c.subject.checkTick(s, ms)
		}
		c.subject.checkEmits(s, ms)
		checkNotEmpty(s.Node, ms, "emits", "acks", "fails", "logs", "finished")
		for key, numbers := range map[string][]int{"acks": s.Acks, "fails": s.Fails} {
			if kind != "spout" && len(numbers) > 0 && slices.Max(numbers) > sent {
				ms.Add(s.Node.Get(key), "there is no tuple %d: the case has sent %d so far", slices.Max(numbers), sent)
			}
		}
	}
}

// checkNotEmpty refuses an expectation with no value, which would check nothing.
func checkNotEmpty(owner *yamlfile.Node, ms *yamlfile.Mistakes, keys ...string) {
	for _, key := range keys {
		if value := owner.Get(key); value != nil && value.Kind == yamlfile.Null {
			ms.Add(owner.Key(key), "%s has no value; write what you expect, or remove the key", key)
		}
	}
}

// sources lists the streams that a tuple can be sent on.
func (s subject) sources() (inputs []topology.Input) {
	if s.node != nil {
		return s.node.Subscriptions()
	}
	for _, n := range s.topology.Nodes {
		streams := slices.Sorted(maps.Keys(n.Streams))
		if i := slices.Index(streams, topology.DefaultStream); i > 0 {
			streams[0], streams[i] = streams[i], streams[0]
		}
		for _, stream := range streams {
			if n.IsSpout {
				inputs = append(inputs, topology.Input{From: n.ID, Stream: stream})
			}
		}
	}
	return inputs
}

func (s subject) checkSend(step *Step, ms *yamlfile.Mistakes) {
	if s.topology == nil {
		return
	}
	var choices []string
	for _, in := range s.sources() {
		if (step.From != "" && step.From != in.From) || (step.Stream != "" && step.Stream != in.Stream) {
			choices = append(choices, "from: "+in.From+", stream: "+in.Stream)
			continue
		}
		step.From, step.Stream = in.From, in.Stream
		if fields := s.topology.Node(in.From).Streams[in.Stream]; len(fields) != len(step.Send) {
			ms.Add(step.Node.Get("send"), "this is %s, but a tuple from %q has the fields %q", text.Count(len(step.Send), "value"), in.From, fields)
		}
		return
	}
	ms.Add(step.Node, "the %s has no such input; it has {%s}", s.kind(), strings.Join(choices, "}, {"))
}

func (s subject) checkTick(step *Step, ms *yamlfile.Mistakes) {
	at := step.Node.Get("tick")
	ticks := func(n *topology.Node) bool { return !n.IsSpout && rig.TickPeriod(s.topology, n) > 0 }
	switch all := at.Value() == true; {
	case !all && s.node != nil:
		ms.Add(at, "tick must be true, not %s", at.Describe())
	case !all:
		s.checkBolt(step.Tick, at, ms)
	case s.node == nil && !slices.ContainsFunc(s.topology.Nodes, ticks):
		ms.Add(at, "no bolt has a %s; write the id of the bolt to tick in place of true", topology.KeyTickPeriod)
	}
}

func (s subject) checkEmits(step *Step, ms *yamlfile.Mistakes) {
	at := step.Node.Get("emits")
	for id, list := range step.Emits {
		switch {
		case id != "" && s.node != nil:
			ms.Add(at, "emits must be a list, not a map")
		case id == "" && s.node == nil:
			ms.Add(at, "this case names no component, so it tests the whole topology, whose emits go by bolt: {ID: [...]}")
		case id != "":
			s.checkBolt(id, at.Key(id), ms)
		}
		for _, e := range list {
			if e.Anchors != nil && s.kind() != "bolt" {
				ms.Add(at, "anchors are known only in a case that tests one bolt")
			}
			if e.ID != nil && s.kind() != "spout" {
				ms.Add(at, "only the emits of a spout have an id")
			}
		}
	}
}

func (s subject) checkBolt(id string, at *yamlfile.Node, ms *yamlfile.Mistakes) {
	var bolts []string
	for _, n := range s.topology.Nodes {
		if !n.IsSpout {
			bolts = append(bolts, n.ID)
		}
	}
	if !slices.Contains(bolts, id) {
		ms.Add(at, "no bolt named %q%s", id, text.Suggest(id, bolts))
	}
}
