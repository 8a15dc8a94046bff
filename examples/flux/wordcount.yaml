# A Flux file with nothing of stormhost's in it, so it runs on Apache Storm too.
#
#   stormhost run examples/flux/wordcount.yaml --filter examples/flux/dev.properties --until-idle 1s
name: flux-wordcount

config:
  topology.workers: 1
  topology.max.spout.pending: 100

spouts:
  - id: sentences
    className: org.apache.storm.flux.wrappers.spouts.FluxShellSpout
    constructorArgs:
      - [node, sentences.js]
      - [sentence]

bolts:
  - id: split
    className: org.apache.storm.flux.wrappers.bolts.FluxShellBolt
    constructorArgs:
      - [python3, splitwords.py]
      - [word]
    configMethods:
      - name: addComponentConfig
        args: [split.skip, [a, the]]
    parallelism: 2

  - id: count
    className: org.apache.storm.flux.wrappers.bolts.FluxShellBolt
    constructorArgs:
      - [python3, countwords.py]
      - [word, count]
    parallelism: ${counters}

  - id: show
    className: org.apache.storm.flux.wrappers.bolts.LogInfoBolt

streams:
  - from: sentences
    to: split
    grouping:
      type: SHUFFLE

  - from: split
    to: count
    grouping:
      type: FIELDS
      args: [word]

  - from: count
    to: show
    grouping:
      type: GLOBAL
