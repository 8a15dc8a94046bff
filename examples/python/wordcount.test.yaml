#   stormhost test examples/python/wordcount.test.yaml
topology: wordcount.yaml

cases:
  - name: split lower-cases, anchors and acks
    component: split
    steps:
      - send: ["The  Storm "]
        emits:
          - {values: [the], anchors: [1]}
          - {values: [storm], anchors: [1]}
        acks: [1]

  - name: split fails what is not text, and goes on
    component: split
    steps:
      - send: [7]
        fails: [1]
        logs: [AttributeError]
      - send: [calm]
        emits: [[calm]]

  - name: count prints the commonest word first
    component: count
    steps:
      - send: [hail]
      - send: [rain]
      - send: [rain]
    output: "rain\t2\nhail\t1\n"

  - name: lines replays a failed line, and ends with its file
    component: lines
    steps:
      - next: 1
      - next: 1
        emits: [{values: [Topology consists of spouts and bolts], id: 2}]
      - fail: 2
        emits: [{values: [Topology consists of spouts and bolts], id: 2}]
        logs: [replaying line 2]
      - ack: 2
        emits: []
      - next: 2
        finished: true

  - name: the topology counts across lines
    steps:
      - send: [Rain and wind]
        emits: {split: [[rain], [and], [wind]]}
        acks: [1]
      - send: [more rain]
        acks: [2]
    output: "rain\t2\nand\t1\nmore\t1\nwind\t1\n"
