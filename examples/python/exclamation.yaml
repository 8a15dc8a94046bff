# Ten spouts emit words, and two bolts in a row each add "!!!", until Ctrl-C.
#
#   stormhost run examples/python/exclamation.yaml --for 2s
name: exclamation

spouts:
  - id: words
    command: [python3, words.py]
    outputs: [word]
    parallelism: 10

bolts:
  - id: exclaim1
    command: [python3, exclaim.py]
    outputs: [word]
    parallelism: 3
  - id: exclaim2
    command: [python3, exclaim.py]
    outputs: [word]
    parallelism: 2
  - {id: print, builtin: print, with: {format: text}}

streams:
  - {from: words, to: exclaim1}
  - {from: exclaim1, to: exclaim2}
  - {from: exclaim2, to: print}
