#   stormhost test examples/python/exclamation.test.yaml
topology: exclamation.yaml

cases:
  - name: words gives each tuple an id
    component: words
    steps:
      - next: 2
        emits: [{values: [wind], id: 1}, {values: [rain], id: 2}]

  - name: exclaim anchors and acks
    component: exclaim1
    steps:
      - send: [hail]
        emits: [{values: ["hail!!!"], anchors: [1]}]
        acks: [1]

  - name: a word passes through both bolts
    steps:
      - send: [hail]
        acks: [1]
    output: "hail!!!!!!"
