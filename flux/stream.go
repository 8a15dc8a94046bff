package flux

import (
	"cmp"

	"github.com/stormhost/stormhost/internal/text"
	"github.com/stormhost/stormhost/topology"
)

func (l *loader) addStream(s stream) {
	grouping, ok := l.grouping(s)
	to := l.built[l.topology.Node(s.To)]
	switch {
	case s.To == "" || s.From == "":
	case to == nil && !l.incomplete:
		l.mistakes.Add(s.Node.At("to"), "no bolt named %q%s", s.To, text.Suggest(s.To, l.ids()))
		if l.topology.Node(s.From) == nil {
			l.mistakes.Add(s.Node.At("from"), "no spout or bolt named %q%s", s.From, text.Suggest(s.From, l.ids()))
		}
	case to != nil:
		if !ok {
			grouping = topology.Grouping{Type: topology.Shuffle}
		}
		input := topology.Input{From: s.From, Stream: cmp.Or(s.Grouping.StreamID, topology.DefaultStream), Grouping: grouping}
		to.node.Inputs, to.inputs = append(to.node.Inputs, input), append(to.inputs, s)
	}
}

// ids include those of the bolts that were left out, perhaps for a typo.
func (l *loader) ids() []string {
	ids := make([]string, len(l.plan.parts))
	for i, c := range l.plan.parts {
		ids[i] = c.ID
	}
	return ids
}

// grouping reports false if the stream's grouping holds a mistake.
func (l *loader) grouping(s stream) (topology.Grouping, bool) {
	g, at := s.Grouping, s.Node.At("grouping").Collection()
	if args := at.Get("args"); (g.Type == "" && at.Get("type") != nil) || (args != nil && g.Args == nil && args.Text != "") {
		return topology.Grouping{}, false
	}
	switch {
	case g.Type == topology.Custom && g.CustomClass != nil && g.CustomClass.Node != nil:
		return l.customGrouping(*g.CustomClass)
	case g.Type == topology.Custom:
		l.mistakes.Add(at.At("type"), "a CUSTOM grouping needs a customClass")
		return topology.Grouping{}, false
	case g.Type == topology.Fields || g.Type == topology.PartialKey:
		return topology.Grouping{Type: g.Type, Fields: g.Args}, true
	case g.Type == "" && len(g.Args) > 0:
		l.mistakes.Add(at.Key("args"), "to group by these fields, add type: FIELDS")
	case len(g.Args) > 0:
		l.warnings.Add(at.Key("args"), "a %s grouping ignores its args", g.Type)
	}
	if g.CustomClass != nil {
		l.mistakes.Add(at.Key("customClass"), "a customClass needs type: CUSTOM")
	}
	return topology.Grouping{Type: cmp.Or(g.Type, topology.Shuffle)}, true
}
