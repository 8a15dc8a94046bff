package flux

import (
	"fmt"
	"slices"

	"github.com/stormhost/stormhost/internal/yamlfile"
)

const (
	kafkaPackage     = stormPackage + "kafka."
	kafkaSpoutConfig = kafkaPackage + "spout.KafkaSpoutConfig"
)

// A kafkaClient gathers the options of the builtin that stands in for one of
// Storm's Kafka classes. Each keeps the place of the value that it came from.
type kafkaClient struct {
	*loader
	with  *node
	props *node // Kafka's own properties
}

// runKafka runs the builtin with what configure finds, unless that is a mistake.
func (l *loader) runKafka(b *built, configure func(kafkaClient)) {
	at, before := b.Node.At("className"), len(l.mistakes)
	k := kafkaClient{l, &node{Pos: at.Pos, Kind: yamlfile.Map}, &node{Pos: at.Pos, Kind: yamlfile.Map}}
	configure(k)
	if k.translateProps(b.isSpout); len(l.mistakes) == before && !l.incomplete {
		l.runBuiltin(b, "kafka", at, k.with)
	}
}

func (k kafkaClient) set(key string, at *node, value any) {
	k.with.Set(key, yamlfile.NewNode(at.Pos, value))
}

// take returns a method whose one argument is an option.
func (k kafkaClient) take(key string) func(call) {
	return func(c call) {
		var value *node
		if k.arguments(c, &value) {
			k.with.Set(key, value)
		}
	}
}

func (k kafkaClient) ignore(c call) {
	k.warnings.Add(c.at, "%s has no effect on the builtin kafka", c.name)
}

// only returns the object that a call's one argument refers to, if it is of one
// of the given classes. The advice is for any other.
func (k kafkaClient) only(c call, advice string, classes ...string) (object, bool) {
	if len(c.args) != 1 {
		k.mistakes.Add(c.at, "%s takes one argument here, a {ref: ID}", c.name)
		return object{}, false
	}
	o, ok := k.referent(c.args[0])
	if ok && !slices.Contains(classes, o.class()) {
		k.mistakes.Add(c.args[0], "the Java class %s needs a JVM; %s", o.ClassName, advice)
		return o, false
	}
	return o, ok
}

func (l *loader) runKafkaSpout(b *built) {
	l.runKafka(b, func(k kafkaClient) {
		l.apply(b.object, nil)
		config, ok := k.only(b.constructor(), "use "+kafkaSpoutConfig, kafkaSpoutConfig)
		if !ok {
			return
		}
		if builder, ok := k.only(config.constructor(), "use "+kafkaSpoutConfig+"$Builder", kafkaSpoutConfig+"$Builder", kafkaSpoutConfig); ok {
			k.readBuilder(builder)
		}
		l.apply(config, methods{"setConsumerGroupId": func(c call) { k.setProp("group.id", c) }})
	})
}

func (k kafkaClient) readBuilder(o object) {
	c := o.constructor()
	if o.Factory == "builder" {
		c = call{o.Factory, o.FactoryArgs, o.Node.At("factoryArgs")}
	}
	if len(c.args) < 2 {
		k.mistakes.Add(c.at, "%s takes the brokers and then a list of topics", c.name)
	} else {
		k.setProp("bootstrap.servers", call{c.name, c.args[:1], c.at})
		k.readTopics(call{c.name, c.args[1:], c.at})
	}
	known := methods{
		"setProp":                    k.setProps,
		"setGroupId":                 func(c call) { k.setProp("group.id", c) },
		"setFirstPollOffsetStrategy": k.setStrategy,
		"setRecordTranslator": func(c call) {
			c.args = c.args[:min(len(c.args), 1)]
			k.only(c, "without this translator the spout emits topic, partition, offset, key and value, and a bolt can take what it needs",
				kafkaPackage+"spout.DefaultRecordTranslator")
		},
	}
	for _, name := range []string{
		"setOffsetCommitPeriodMs", "setMaxUncommittedOffsets", "setPollTimeoutMs", "setPartitionRefreshPeriodMs", "setRetry",
		"setProcessingGuarantee", "setTupleTrackingEnforced", "setEmitNullTuples", "setMetricsTimeBucketSizeInSecs",
	} {
		known[name] = k.ignore
	}
	k.apply(o, known)
}

func (k kafkaClient) readTopics(c call) {
	if id := c.args[0].Get("ref"); id != nil && k.plan.beans[id.Text].ClassName == "java.util.regex.Pattern" {
		pattern := k.plan.beans[id.Text]
		k.take("pattern")(call{"Pattern.compile", pattern.FactoryArgs, pattern.Node})
		return
	}
	topics := &node{Pos: c.args[0].Pos, Kind: yamlfile.List}
	k.fillList(object{ConstructorArgs: c.args}, topics)
	k.with.Set("topic", topics)
}

func (k kafkaClient) setStrategy(c call) {
	var strategy string
	if !k.arguments(c, &strategy) {
		return
	}
	start, known := map[string]string{
		"EARLIEST": "earliest", "UNCOMMITTED_EARLIEST": "earliest", "LATEST": "latest", "UNCOMMITTED_LATEST": "latest",
	}[strategy]
	if !known {
		k.mistakes.Add(c.args[0], "the builtin kafka starts at EARLIEST, LATEST, UNCOMMITTED_EARLIEST or UNCOMMITTED_LATEST, not at %q", strategy)
	}
	k.set("start", c.args[0], start)
	k.set("ignore_commits", c.args[0], strategy == "EARLIEST" || strategy == "LATEST")
}

func (l *loader) runKafkaBolt(b *built) {
	l.runKafka(b, func(k kafkaClient) {
		if topic, ok := l.topology.Config["topic"]; ok { // KafkaBolt's last resort
			k.set("topic", b.Node, topic)
		}
		l.arguments(b.constructor())
		l.apply(b.object, methods{
			"withProducerProperties": k.setProps,
			"withTopicSelector":      k.selectTopic,
			"withTupleToKafkaMapper": k.mapFields,
			"setAsync":               k.ignore,
			"setFireAndForget":       k.ignore,
		})
		if k.with.Get("topic") == nil && len(l.mistakes) == 0 {
			l.mistakes.Add(b.Node.At("className"), "KafkaBolt needs a topic: give it the config method withTopicSelector")
		}
	})
}

func (k kafkaClient) selectTopic(c call) {
	if len(c.args) == 1 && c.args[0].Kind == yamlfile.Scalar {
		k.take("topic")(c)
	} else if o, ok := k.only(c, "the builtin writes to one topic, so give each topic a bolt and a stream", kafkaPackage+"bolt.selector.DefaultTopicSelector"); ok {
		k.take("topic")(o.constructor())
	}
}

func (k kafkaClient) mapFields(c call) {
	o, ok := k.only(c, "emit the fields key and message instead", kafkaPackage+"bolt.mapper.FieldNameBasedTupleToKafkaMapper")
	if !ok {
		return
	}
	var key, value *node
	if len(o.ConstructorArgs) > 0 && k.arguments(o.constructor(), &key, &value) {
		k.with.Set("key", key)
		k.with.Set("value", value)
	}
	k.apply(o, methods{"setBoltKeyField": k.take("key"), "setBoltMessageField": k.take("value")})
	if key := k.with.Get("key"); key != nil && key.Text == "key" {
		k.set("key", key, nil) // The default, which tuples may lack, as on Storm.
	}
}

// refuseZooKeeperSpout answers the spout that Storm had before 2.0.
func (l *loader) refuseZooKeeperSpout(b *built) {
	topic := "TOPIC"
	if args := b.ConstructorArgs; len(args) == 1 && args[0].Get("ref") != nil {
		if config := l.plan.beans[args[0].Get("ref").Text]; len(config.ConstructorArgs) > 1 {
			topic = config.ConstructorArgs[1].Text
		}
	}
	keys := fmt.Sprintf("builtin: kafka, with: {brokers: [HOST:9092], topic: %q, group: GROUP, start: earliest}", topic)
	l.mistakes.Add(b.Node.At("className"), "%s is the old spout that goes through ZooKeeper (ZkHosts). The builtin kafka takes its place, "+
		"but its offsets do not carry over: a new group starts at the earliest or the latest record. %s", b.ClassName, replacement(b, keys))
}
