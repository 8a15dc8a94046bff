# A word count laid out as a Storm project is: splitsentence.py lies in
# multilang/resources. Debug logs every tuple.
#
#   stormhost run examples/python/random-sentences.yaml --for 10s
name: random-sentences

config:
  topology.debug: true
  topology.max.task.parallelism: 3 # caps the 5, 8 and 12 below

spouts:
  - id: sentences
    command: [python, sentences.py]
    outputs: [sentence]
    parallelism: 5

bolts:
  - id: split
    command: [python, splitsentence.py]
    outputs: [word]
    parallelism: 8
  - {id: count, builtin: count, parallelism: 12}
  - {id: table, builtin: report}

streams:
  - {from: sentences, to: split, grouping: {type: SHUFFLE}}
  - {from: split, to: count, grouping: {type: FIELDS, args: [word]}}
  - {from: count, to: table, grouping: {type: GLOBAL}}
