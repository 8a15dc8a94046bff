#   stormhost test examples/python/random-sentences.test.yaml
topology: random-sentences.yaml

cases:
  - name: split keeps the case of words
    component: split
    steps:
      - send: [The storm]
        emits: [[The], [storm]]
        acks: [1]

  - name: a word always reaches the same counter
    steps:
      - send: [rain rain rain rain]
        emits: {count: [[rain, 1], [rain, 2], [rain, 3], [rain, 4]]}
        acks: [1]
