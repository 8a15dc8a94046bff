# Each of our adapters as a spout, as a bolt that ignores task ids and as one that asks for them.
name: adapters
config: {topology.message.timeout.secs: 300, topology.subprocess.timeout.secs: 300}
spouts:
  - id: lines-py
    className: org.apache.storm.flux.wrappers.spouts.FluxShellSpout
    constructorArgs: [[python3, components.py, Lines], [value]]
  - id: lines-js
    className: org.apache.storm.flux.wrappers.spouts.FluxShellSpout
    constructorArgs: [[node, components.js, Lines], [value]]
  - id: lines-rb
    className: org.apache.storm.flux.wrappers.spouts.FluxShellSpout
    constructorArgs: [[ruby, components.rb, Lines], [value]]
bolts:
  - id: split-py
    className: org.apache.storm.flux.wrappers.bolts.FluxShellBolt
    constructorArgs: [[python3, components.py, Split], [value]]
  - id: split-js
    className: org.apache.storm.flux.wrappers.bolts.FluxShellBolt
    constructorArgs: [[node, components.js, Split], [value]]
  - id: split-rb
    className: org.apache.storm.flux.wrappers.bolts.FluxShellBolt
    constructorArgs: [[ruby, components.rb, Split], [value]]
  - id: ask-py
    className: org.apache.storm.flux.wrappers.bolts.FluxShellBolt
    constructorArgs: [[python3, components.py, Ask], [value]]
    configMethods: [{name: setNamedStream, args: [other, [value]]}]
  - id: ask-js
    className: org.apache.storm.flux.wrappers.bolts.FluxShellBolt
    constructorArgs: [[node, components.js, Ask], [value]]
    configMethods: [{name: setNamedStream, args: [other, [value]]}]
  - id: ask-rb
    className: org.apache.storm.flux.wrappers.bolts.FluxShellBolt
    constructorArgs: [[ruby, components.rb, Ask], [value]]
    configMethods: [{name: setNamedStream, args: [other, [value]]}]
  - id: record
    className: org.apache.storm.flux.wrappers.bolts.FluxShellBolt
    constructorArgs: [[python3, components.py, Record], [value]]
streams:
  - {from: lines-py, to: split-py, grouping: {type: SHUFFLE}}
  - {from: lines-js, to: split-py, grouping: {type: SHUFFLE}}
  - {from: lines-rb, to: split-py, grouping: {type: SHUFFLE}}
  - {from: split-py, to: split-js, grouping: {type: SHUFFLE}}
  - {from: split-js, to: split-rb, grouping: {type: SHUFFLE}}
  - {from: split-rb, to: ask-py, grouping: {type: SHUFFLE}}
  - {from: ask-py, to: ask-js, grouping: {type: SHUFFLE}}
  - {from: ask-js, to: ask-rb, grouping: {type: SHUFFLE}}
  - {from: ask-rb, to: record, grouping: {type: SHUFFLE}}
  - {from: ask-py, to: record, grouping: {type: SHUFFLE, streamId: other}}
  - {from: ask-js, to: record, grouping: {type: SHUFFLE, streamId: other}}
  - {from: ask-rb, to: record, grouping: {type: SHUFFLE, streamId: other}}
