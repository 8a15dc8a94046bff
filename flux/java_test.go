package flux_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/stormhost/stormhost/builtin"
	"github.com/stormhost/stormhost/builtin/kafka"
	"github.com/stormhost/stormhost/shell"
	"github.com/stormhost/stormhost/topology"
)

const wrappers = `
components:
  - {id: key, className: backtype.storm.tuple.Fields, constructorArgs: [[word]]}
  - {id: env, className: java.util.HashMap, configMethods: [{name: put, args: [A, b]}]}
spouts:
  - {id: words, className: backtype.storm.testing.TestWordSpout, constructorArgs: [no], parallelism: 3}
  - id: lines
    className: org.apache.storm.flux.wrappers.spouts.FluxShellSpout
    constructorArgs: [[node, lines.js]]
    properties: [{name: defaultStream, value: [line]}, {name: env, ref: env}]
bolts:
  - {id: split, className: com.example.Replaced}
  - id: split
    className: org.apache.storm.flux.wrappers.bolts.FluxShellBolt
    constructorArgs: [[python3, split.py], [word]]
    configMethods:
      - {name: setNamedStream, args: [errors, [why]]}
      - {name: addComponentConfig, args: [skip, {short: on}]}
      - {name: changeChildCWD, args: [false]}
    numTasks: 4
    cpuLoad: -1
    onHeapMemoryLoad: 64
  - {id: count, className: org.apache.storm.testing.TestWordCounter}
  - {id: log, className: org.apache.storm.flux.wrappers.bolts.LogInfoBolt}
  - {id: unused, className: com.example.Unused}
streams:
  - {name: a label, from: lines, to: split, grouping: {type: DIRECT}}
  - from: words
    to: count
    grouping:
      type: CUSTOM
      customClass: {className: org.apache.storm.grouping.PartialKeyGrouping, constructorArgs: [{ref: key}]}
  - {from: count, to: log, grouping: {type: FIELDS, args: [count]}}
`

func TestFluxClasses(t *testing.T) {
	dir := enter(t, wrappers+"-- resources/lines.js --\n-- resources/split.py --\n")

	p := load(t, shapeOnly)

	top := p.Topology
	assert.Equal(t, 1, top.Tasks(top.Node("words")))
	assert.Equal(t, &shell.Cmd{Args: []string{"node", "lines.js"}, Dir: dir + "/resources", Env: map[string]string{"A": "b"}}, top.Node("lines").Component)
	split := top.Node("split")
	assert.Equal(t, dir, split.Component.(*shell.Cmd).Dir)
	assert.Equal(t, map[string][]string{"default": {"word"}, "errors": {"why"}}, split.Streams)
	assert.Equal(t, topology.Config{
		"skip": map[string]any{"short": true}, topology.KeyTasks: 4, "topology.component.resources.onheap.memory.mb": 64.0,
	}, split.Config)
	assert.Equal(t, topology.Grouping{Type: topology.PartialKey, Fields: []string{"word"}}, top.Node("count").Inputs[0].Grouping)
	assert.IsType(t, &builtin.LogInfo{}, top.Node("log").Component)
	assert.Nil(t, top.Node("unused"))
	assert.Equal(t, []string{
		`topology.yaml:12:9: this replaces the "split" on line 11`,
		`topology.yaml:24:10: no stream leads to the bolt "unused", so it is left out, as Flux leaves it`,
	}, p.Warnings)
}

func TestClassesThatNeedAJVM(t *testing.T) {
	enter(t, `
topologySource: {className: com.example.Trident, methodName: build}
components: [{id: loop, className: java.util.ArrayList, constructorArgs: [{ref: loop}]}]
spouts:
  - {id: s, className: com.example.Spout}
  - {id: t, className: org.apache.storm.flux.wrappers.spouts.FluxShelSpout}
bolts:
  - id: b
    className: org.apache.storm.flux.wrappers.bolts.FluxShellBolt
    constructorArgs: [[sh, b.sh], {ref: loop}]
    configMethods:
      - {name: setNamedStreams, args: [a, [b]]}
      - {name: addComponentConfig, args: [topology.tick.tuple.freq.secs, 0.5]}
      - {name: setEnv, args: [{ref: lop}]}
streams:
  - {from: s, to: b, grouping: {type: CUSTOM, customClass: {className: com.example.Grouping}}}
`)
	assert.Equal(t, `1:29: the Java class com.example.Trident needs a JVM; to run the spouts and bolts of a Java or Clojure topology, describe it in YAML, as docs/from-java.md shows
2:81: "loop" refers to itself
4:24: the Java class com.example.Spout needs a JVM. Replace it here, or in a second file that includes this one (see docs/from-flux.md):
    includes: [{file: "topology.yaml"}]
    spouts:
      - {id: "s", command: [python3, SCRIPT.py], outputs: [FIELD]}
5:24: unknown class org.apache.storm.flux.wrappers.spouts.FluxShelSpout; did you mean "org.apache.storm.flux.wrappers.spouts.FluxShellSpout"?
11:16: stormhost's FluxShellBolt has no method setNamedStreams; did you mean "setNamedStream"?
12:74: topology.tick.tuple.freq.secs must be a whole number, at least 0, not 0.5
13:37: no entry of components has the id "lop"; did you mean "loop"?
15:72: the Java grouping com.example.Grouping needs a JVM; use a FIELDS grouping, or a DIRECT one and pick the task in the script`, mistakes(t, shapeOnly))
}

const kafkaClasses = `
components:
  - id: builder
    className: org.apache.storm.kafka.spout.KafkaSpoutConfig$Builder
    constructorArgs: ["a:9092,b:9092", [in, more]]
    properties: [{name: firstPollOffsetStrategy, value: LATEST}]
    configMethods:
      - {name: setProp, args: [group.id, counters]}
      - name: setProp
        args:
          - value.deserializer: org.apache.kafka.common.serialization.StringDeserializer
            session.timeout.ms: 20000
            max.poll.records: 10
            security.protocol: SASL_SSL
            sasl.mechanism: PLAIN
            sasl.jaas.config: 'x.PlainLoginModule required username="me" password="a \"b\" username=c";'
  - {id: config, className: org.apache.storm.kafka.spout.KafkaSpoutConfig, constructorArgs: [{ref: builder}]}
  - {id: props, className: java.util.Properties, configMethods: [{name: put, args: [bootstrap.servers, "c:9092"]}]}
  - {id: topic, className: org.apache.storm.kafka.bolt.selector.DefaultTopicSelector, constructorArgs: [out]}
  - {id: mapper, className: org.apache.storm.kafka.bolt.mapper.FieldNameBasedTupleToKafkaMapper, constructorArgs: [topic, value]}
spouts:
  - {id: in, className: org.apache.storm.kafka.spout.KafkaSpout, constructorArgs: [{ref: config}]}
bolts:
  - id: out
    className: org.apache.storm.kafka.bolt.KafkaBolt
    configMethods:
      - {name: withProducerProperties, args: [{ref: props}]}
      - {name: withTopicSelector, args: [{ref: topic}]}
      - {name: withTupleToKafkaMapper, args: [{ref: mapper}]}
streams:
  - {from: in, to: out, grouping: {type: FIELDS, args: [partition]}}
`

func TestKafkaClasses(t *testing.T) {
	enter(t, kafkaClasses)

	p := load(t, shapeOnly)

	assert.EqualExportedValues(t, &kafka.Spout{
		Brokers: []string{"a:9092", "b:9092"}, Topic: []string{"in", "more"}, Group: "counters", Start: "latest", IgnoreCommits: true,
		SessionTimeout: 20 * time.Second, TLS: &kafka.TLS{}, SASL: &kafka.SASL{Mechanism: "PLAIN", User: "me", Password: `a "b" username=c`},
	}, p.Topology.Node("in").Component)
	assert.EqualExportedValues(t, &kafka.Bolt{Brokers: []string{"c:9092"}, Topic: "out", Key: "topic", Value: "value"}, p.Topology.Node("out").Component)
	assert.Equal(t, []string{"topology.yaml:12:31: the property max.poll.records has no effect on the builtin kafka"}, p.Warnings)
}

func TestKafkaClassesThatNeedAJVM(t *testing.T) {
	enter(t, `
components:
  - {id: hosts, className: storm.kafka.ZkHosts, constructorArgs: ["zk:2181"]}
  - {id: old, className: storm.kafka.SpoutConfig, constructorArgs: [{ref: hosts}, clicks, /root, id]}
  - {id: translator, className: com.example.OnlyValue}
  - id: builder
    className: org.apache.storm.kafka.spout.KafkaSpoutConfig
    factory: builder
    factoryArgs: ["a:9092", [in]]
    properties: [{name: recordTranslator, ref: translator}]
    configMethods:
      - {name: setProp, args: [{value.deserializer: com.example.Avro, security.protocol: SSL, ssl.truststore.location: a.jks}]}
  - {id: config, className: org.apache.storm.kafka.spout.KafkaSpoutConfig, constructorArgs: [{ref: builder}]}
spouts:
  - {id: old, className: storm.kafka.KafkaSpout, constructorArgs: [{ref: old}]}
  - {id: new, className: org.apache.storm.kafka.spout.KafkaSpout, constructorArgs: [{ref: config}]}
`)
	got := mistakes(t, shapeOnly)

	assert.Contains(t, got, "9:48: the Java class com.example.OnlyValue needs a JVM; without this translator")
	assert.Contains(t, got, "11:53: the Java class com.example.Avro needs a JVM")
	assert.Contains(t, got, "a Java key store cannot be read")
	assert.Contains(t, got, "14:26: storm.kafka.KafkaSpout is the old spout that goes through ZooKeeper (ZkHosts)")
	assert.Contains(t, got, "offsets do not carry over")
	assert.Contains(t, got, `{id: "old", builtin: kafka, with: {brokers: [HOST:9092], topic: "clicks", group: GROUP, start: earliest}}`)
}
