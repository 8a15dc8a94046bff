package flux

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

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
