package flux

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/stormhost/stormhost/internal/text"
	"github.com/stormhost/stormhost/internal/yamlfile"
	"github.com/stormhost/stormhost/topology"
)

const stormPackage = "org.apache.storm."

// A standIn takes the place of a Java spout or bolt.
type standIn struct {
	isSpout bool
	build   func(*loader, *built)
}

var standIns = map[string]standIn{
	stormPackage + "flux.wrappers.spouts.FluxShellSpout": {true, (*loader).runWrapper},
	stormPackage + "flux.wrappers.bolts.FluxShellBolt":   {false, (*loader).runWrapper},
	stormPackage + "flux.wrappers.bolts.LogInfoBolt":     {false, plainStandIn("log-info")},
	stormPackage + "testing.TestWordCounter":             {false, plainStandIn("test-word-counter")},
	stormPackage + "testing.TestWordSpout":               {true, (*loader).runTestWords},
	kafkaPackage + "spout.KafkaSpout":                    {true, (*loader).runKafkaSpout},
	kafkaPackage + "bolt.KafkaBolt":                      {false, (*loader).runKafkaBolt},
	kafkaPackage + "KafkaSpout":                          {true, (*loader).refuseZooKeeperSpout},
}

// class returns the name that the object's class has had since Storm 1.0.
func (o object) class() string {
	if rest, isOld := strings.CutPrefix(o.ClassName, "backtype.storm."); isOld {
		return stormPackage + rest
	}
	if strings.HasPrefix(o.ClassName, "storm.kafka.") {
		return "org.apache." + o.ClassName
	}
	return o.ClassName
}

func (o object) shortClass() string { return o.ClassName[strings.LastIndex(o.ClassName, ".")+1:] }

func (l *loader) runClass(b *built) {
	at := b.Node.At("className")
	switch in, known := standIns[b.class()]; {
	case !known:
		l.mistakes.Add(at, "%s", needsReplacing(b))
	case in.isSpout != b.isSpout:
		l.mistakes.Add(at, "%s is not a %s", b.shortClass(), b.node.Kind())
	case b.Factory != "":
		l.mistakes.Add(b.Node.At("factory"), "the factory method %s.%s needs a JVM; use constructorArgs", b.shortClass(), b.Factory)
	default:
		in.build(l, b)
	}
}

// needsReplacing names a Java class, and shows what to write in its place.
func needsReplacing(b *built) string {
	for _, class := range slices.Sorted(maps.Keys(standIns)) {
		if levenshtein.ComputeDistance(strings.ToLower(b.class()), strings.ToLower(class)) <= 2 {
			return fmt.Sprintf("unknown class %s; did you mean %q?", b.ClassName, class)
		}
	}
	return fmt.Sprintf("the Java class %s needs a JVM. %s", b.ClassName,
		replacement(b, "command: [python3, SCRIPT.py], outputs: [FIELD]"))
}

func replacement(b *built, keys string) string {
	if isScript(b.Node.File) {
		return "Replace it with a Python class, or describe the topology in YAML, as docs/from-java.md shows"
	}
	return fmt.Sprintf("Replace it here, or in a second file that includes this one (see docs/from-flux.md):\n"+
		"    includes: [{file: %q}]\n    %ss:\n      - {id: %q, %s}", b.Node.File, b.node.Kind(), b.ID, keys)
}

func plainStandIn(kind string) func(*loader, *built) {
	return func(l *loader, b *built) {
		l.arguments(b.constructor())
		l.apply(b.object, nil)
		l.runBuiltin(b, kind, b.Node.At("className"), nil)
	}
}

func (l *loader) runTestWords(b *built) {
	distributed := true
	if len(b.ConstructorArgs) > 0 {
		l.arguments(b.constructor(), &distributed)
	}
	if !distributed {
		b.node.Config[topology.KeyMaxParallelism] = 1
	}
	l.apply(b.object, nil)
	l.runBuiltin(b, "test-words", b.Node.At("className"), nil)
}

func (l *loader) customGrouping(o object) (topology.Grouping, bool) {
	g := topology.Grouping{Type: topology.PartialKey}
	if o.class() != stormPackage+"grouping.PartialKeyGrouping" {
		l.mistakes.Add(o.Node.At("className"), "the Java grouping %s needs a JVM; use a FIELDS grouping, or a DIRECT one and pick the task in the script", o.ClassName)
		return g, false
	}
	ok := len(o.ConstructorArgs) == 0 || l.arguments(o.constructor(), &g.Fields)
	l.apply(o, nil)
	return g, ok
}

// A call is a constructor, a property or a config method.
type call struct {
	name string
	args []*node
	at   *node
}

func (o object) constructor() call {
	return call{o.shortClass(), o.ConstructorArgs, o.Node.At("constructorArgs")}
}

// calls returns the properties, as their setters, and then the config methods.
func (o object) calls() (calls []call) {
	for _, p := range o.Properties {
		if p.Name == "" {
			continue
		}
		value := cmp.Or(p.Value, &node{Pos: p.Node.Pos})
		if p.Ref != "" {
			value = &node{Pos: p.Node.At("ref").Pos, Kind: yamlfile.Map}
			value.Set("ref", p.Node.At("ref"))
		}
		calls = append(calls, call{"set" + strings.ToUpper(p.Name[:1]) + p.Name[1:], []*node{value}, p.Node.At("name")})
	}
	for _, m := range o.ConfigMethods {
		if m.Name != "" {
			calls = append(calls, call{m.Name, m.Args, m.Node.At("name")})
		}
	}
	return calls
}

// methods are what a stand-in does for each method of the class.
type methods map[string]func(call)

func (l *loader) apply(o object, known methods) {
	for _, c := range o.calls() {
		if do := known[c.name]; do != nil {
			do(c)
			continue
		}
		hint := text.Suggest(c.name, slices.Sorted(maps.Keys(known)))
		l.mistakes.Add(c.at, "stormhost's %s has no method %s%s", o.shortClass(), c.name, hint)
	}
}

// arguments decodes a call's arguments, and reports whether they all fitted.
func (l *loader) arguments(c call, targets ...any) bool {
	if len(c.args) != len(targets) {
		l.mistakes.Add(c.at, "%s takes %s, not %d", c.name, text.Count(len(targets), "argument"), len(c.args))
		return false
	}
	ok := true
	for i, arg := range c.args {
		name := fmt.Sprintf("argument %d of %s", i+1, c.name)
		value := l.evaluate(arg)
		if value != nil && value.Kind == yamlfile.Null && value.Unfilled == nil {
			l.mistakes.Add(arg, "%s is empty", name)
			value = nil
		}
		ok = value != nil && l.decode(name, value, targets[i]) && ok
	}
	return ok
}
