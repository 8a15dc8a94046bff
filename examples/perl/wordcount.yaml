# Counts words with a bolt in Perl, whose adapter is Storm.pm.
#
#   stormhost run examples/perl/wordcount.yaml
name: wordcount

spouts:
  - {id: lines, builtin: lines, with: {path: "${input:-../python/sentences.txt}"}}

bolts:
  - {id: split, command: [perl, split.pl], outputs: [word], parallelism: 2}
  - {id: count, builtin: count}
  - {id: table, builtin: report}

streams:
  - {from: lines, to: split}
  - {from: split, to: count, grouping: {type: FIELDS, args: [word]}}
  - {from: count, to: table, grouping: {type: GLOBAL}}
