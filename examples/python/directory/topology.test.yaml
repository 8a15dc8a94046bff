#   stormhost test examples/python/directory
topology: topology.yaml
set: {database: ":memory:"}

cases:
  - name: save acks nothing before its commit, which a tick brings
    component: save
    steps:
      - {send: [one], acks: []}
      - {send: [two], acks: []}
      - {tick: true, acks: [1, 2]}

  - name: show never acks
    component: show
    steps:
      - {send: [one], acks: []}
      - {tick: true, acks: []}
