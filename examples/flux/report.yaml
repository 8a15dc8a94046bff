# Swaps one bolt of wordcount.yaml for a builtin, and leaves that file as it is.
#
#   stormhost run examples/flux/report.yaml --set counters=2 --until-idle 1s
includes:
  - file: wordcount.yaml

bolts:
  - {id: show, builtin: report}
