# Counts the words of endless sentences, in a table that redraws until Ctrl-C.
#
#   stormhost run examples/python/live-report.yaml
name: live-report

spouts:
  - id: sentences
    command: [python3, sentences.py]
    outputs: [sentence]

bolts:
  - id: split
    command: [python3, split.py]
    outputs: [word]
    parallelism: 2
  - {id: count, builtin: count, parallelism: 2}
  - {id: table, builtin: report}

streams:
  - {from: sentences, to: split}
  - {from: split, to: count, grouping: {type: FIELDS, args: [word]}}
  - {from: count, to: table, grouping: {type: GLOBAL}}
