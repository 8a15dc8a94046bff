name: "<b>watched</b>"
spouts:
  - {id: lines, builtin: lines, with: {path: "-"}}
bolts:
  - {id: "<i>obey</i>", command: [python3, obey.py], outputs: [line]}
  - {id: count, builtin: count}
streams:
  - {from: lines, to: "<i>obey</i>"}
  - {from: "<i>obey</i>", to: count, grouping: {type: FIELDS, args: [line]}}
