# Run it with: stormhost test topology.test.yaml
topology: topology.yaml

cases:
  - name: split emits each word in lower case
    component: split
    steps:
      - send: [The Storm]
        emits: [[the], [storm]]
        acks: [1]

  - name: split acks an empty line
    component: split
    steps:
      - send: [""]
        emits: []
        acks: [1]

  - name: the topology counts words
    steps:
      - send: [rain and more rain]
    output: "and\t1\nmore\t1\nrain\t2\n"
