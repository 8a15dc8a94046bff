name: words
spouts:
  - id: lines
    builtin: lines
    with:
      path: "${input}"
      rate: ${rate}
bolts:
  - {id: split, command: [python3, split.py], outputs: [word]}
  - {id: count, builtin: count}
  - {id: table, builtin: report}
streams:
  - {from: lines, to: split}
  - {from: split, to: count, grouping: {type: FIELDS, args: [word]}}
  - {from: count, to: table, grouping: {type: GLOBAL}}
