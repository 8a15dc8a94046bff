# One Flux file for both hosts. The ids sort on either side of "__acker".
name: differential
config:
  topology.acker.executors: 2
  topology.max.task.parallelism: 5
  topology.message.timeout.secs: 8
  topology.enable.message.timeouts: true  # LocalCluster turns them off
  topology.max.spout.pending: 20
  own.setting: {list: [1, 2.5, text], flag: true}
  own.overridden: topology

spouts:
  - id: keys
    className: org.apache.storm.flux.wrappers.spouts.FluxShellSpout
    constructorArgs: [[python3, keys.py], [key, serial]]
    configMethods:
      - {name: setNamedStream, args: [cases, [case, serial]]}
      - {name: setNamedStream, args: [unread, [key]]}
    parallelism: 2

bolts:
  - id: All
    className: org.apache.storm.flux.wrappers.bolts.FluxShellBolt
    constructorArgs: [[python3, bolt.py]]
    parallelism: 2
  - id: 2-fields
    className: org.apache.storm.flux.wrappers.bolts.FluxShellBolt
    constructorArgs: [[python3, bolt.py]]
    parallelism: 1
    numTasks: 3
  - id: by-key
    className: org.apache.storm.flux.wrappers.bolts.FluxShellBolt
    constructorArgs: [[python3, bolt.py, relay], [key, serial]]
    parallelism: 9
  - id: global
    className: org.apache.storm.flux.wrappers.bolts.FluxShellBolt
    constructorArgs: [[python3, bolt.py]]
    configMethods:
      - {name: addComponentConfig, args: [topology.tick.tuple.freq.secs, 1]}
      - {name: addComponentConfig, args: [own.overridden, component]}
    parallelism: 2
  - id: any
    className: org.apache.storm.flux.wrappers.bolts.FluxShellBolt
    constructorArgs: [[python3, bolt.py]]
    parallelism: 2
  - id: judge
    className: org.apache.storm.flux.wrappers.bolts.FluxShellBolt
    constructorArgs: [[python3, bolt.py, judge]]
    configMethods:
      - {name: setNamedStream, args: [verdicts, [verdict]]}
      - {name: setNamedStream, args: [unread, [verdict]]}
  - id: obey
    className: org.apache.storm.flux.wrappers.bolts.FluxShellBolt
    constructorArgs: [[python3, bolt.py, obey]]

streams:
  - {from: keys, to: All, grouping: {type: ALL}}
  - {from: keys, to: 2-fields, grouping: {type: FIELDS, args: [serial, key]}}
  - {from: keys, to: by-key, grouping: {type: FIELDS, args: [key]}}
  - {from: by-key, to: global, grouping: {type: GLOBAL}}
  - {from: keys, to: judge, grouping: {type: LOCAL_OR_SHUFFLE, streamId: cases}}
  - {from: judge, to: obey, grouping: {type: SHUFFLE, streamId: verdicts}}
  - {from: keys, to: any, grouping: {type: SHUFFLE}}
  - {from: by-key, to: any, grouping: {type: NONE}}
  - from: keys
    to: any
    grouping: {type: CUSTOM, streamId: cases, customClass: {className: org.apache.storm.grouping.PartialKeyGrouping}}
