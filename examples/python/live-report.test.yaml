#   stormhost test examples/python/live-report.test.yaml
topology: live-report.yaml

cases:
  - name: the table keeps each word's latest count
    steps:
      - send: [the rain]
        emits: {count: [[the, 1], [rain, 1]]}
      - send: [the wind]
        emits: {count: [[the, 2], [wind, 1]]}
    output: "rain\t1\nthe\t2\nwind\t1\n"
