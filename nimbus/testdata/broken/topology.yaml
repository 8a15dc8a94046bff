name: broken
spouts:
  - {id: words, builtin: test-words}
bolts:
  - {id: fragile, command: [python3, fragile.py]}
streams:
  - {from: words, to: fragile}
