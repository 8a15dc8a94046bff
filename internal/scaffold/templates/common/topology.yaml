# Run it with: stormhost run .
name: {{printf "%q" .Topology}}

spouts:
  - id: lines
    builtin: lines
    with: {path: "${input:-input.txt}"} # or: --set input=-, for stdin

bolts:
  - id: split
    command: [{{join .Command ", "}}]
    outputs: [word]
    parallelism: 2
    stateless: true # it remembers nothing, so test cases may share a child
  - {id: count, builtin: count}
  - {id: table, builtin: report}

streams:
  - {from: lines, to: split}
  - {from: split, to: count, grouping: {type: FIELDS, args: [word]}}
  - {from: count, to: table, grouping: {type: GLOBAL}}
