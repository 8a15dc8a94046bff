name: kafka-count
spouts:
  - id: lines
    builtin: kafka
    with:
      brokers: "${broker}"
      topic: lines
      group: "${to}"
      start: earliest
      sasl: {mechanism: PLAIN, user: tester, password: "${password}"}
bolts:
  - {id: split, command: [python3, split.py], outputs: [word], parallelism: 2}
  - {id: count, builtin: count, parallelism: 2}
  - id: counts
    builtin: kafka
    with:
      brokers: "${broker}"
      topic: "${to}"
      key: word
      value: count
      sasl: {mechanism: PLAIN, user: tester, password: "${password}"}
streams:
  - {from: lines, to: split}
  - {from: split, to: count, grouping: {type: FIELDS, args: [word]}}
  - {from: count, to: counts}
