package flux

import (
	"errors"
	"slices"

	"github.com/stormhost/stormhost/internal/yamlfile"
	"github.com/stormhost/stormhost/topology"
)

// commandLine stands for the place of a mistake in [Options.Config].
var commandLine = &node{File: "-o"}

// validate adds the topology's own mistakes, each at its place in a file.
func (l *loader) validate() {
	for _, n := range l.topology.Nodes {
		if n.Component == nil { // A mistake already says why.
			n.Component = struct{ topology.Component }{}
		}
	}
	mistakes, _ := errors.AsType[topology.Mistakes](l.topology.Validate())
	known := len(l.mistakes) > 0
	for _, m := range mistakes {
		if at := l.place(m, known); at != nil && at.Unfilled == nil {
			l.mistakes.Add(at, "%s", m.Message)
		}
	}
}

// place returns where a mistake stands, or nil if it may follow from another.
func (l *loader) place(m topology.Mistake, othersKnown bool) *node {
	if m.Node == nil {
		if _, overridden := l.opts.Config[m.Key]; m.Part == topology.PartConfig && overridden {
			return commandLine
		} else if m.Part == topology.PartConfig {
			return l.plan.config[m.Key].at.At(m.Key)
		} else if othersKnown {
			return nil
		}
		return l.plan.root.At("spouts")
	}
	b := l.built[m.Node]
	switch m.Part {
	case topology.PartID:
		if b.ID == "" && othersKnown {
			return nil
		}
		return b.Node.At("id")
	case topology.PartConfig:
		if _, underConfig := b.Config[m.Key]; !underConfig && b.places[m.Key] != nil {
			return b.places[m.Key]
		}
		return b.Node.At("config", m.Key)
	case topology.PartOutputs:
		return b.Node.At("outputs", m.Key)
	case topology.PartParallelism:
		return b.Node.At("parallelism")
	}
	return l.placeInput(m, b.inputs[m.Input])
}

func (l *loader) placeInput(m topology.Mistake, s stream) *node {
	from := l.built[l.topology.Node(s.From)]
	switch {
	case m.Node.IsSpout:
		return s.Node.At("to")
	case m.Part == topology.PartFrom && l.incomplete:
		return nil
	case m.Part == topology.PartFrom:
		return s.Node.At("from")
	case m.Key == "":
		return s.Node.At("grouping", "type")
	case from.broken:
		return nil
	case m.Part == topology.PartStream && s.Grouping.StreamID == "":
		return s.Node.At("from")
	case m.Part == topology.PartStream:
		return s.Node.At("grouping", "streamId")
	}
	args := s.Node.At("grouping", "args").Collection()
	if i := slices.Index(s.Grouping.Args, m.Key); i >= 0 && args.Kind == yamlfile.List {
		return args.Items[i]
	}
	return args
}
