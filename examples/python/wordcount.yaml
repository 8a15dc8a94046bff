# Counts the words of a file, prints the table and exits.
#
#   stormhost run examples/python/wordcount.yaml
#   stormhost run examples/python/wordcount.yaml --set input="$PWD/LICENSE"
name: wordcount

config:
  wordcount.input: "${input:-sentences.txt}" # relative to this file

spouts:
  - id: lines
    command: [python3, read_lines.py]
    outputs: [line]

bolts:
  - id: split
    command: [python3, split.py]
    outputs: [word]
    parallelism: 2
  - id: count
    command: [python3, count.py]

streams:
  - {from: lines, to: split}
  # At any parallelism, each word always reaches the same counter.
  - {from: split, to: count, grouping: {type: FIELDS, args: [word]}}
