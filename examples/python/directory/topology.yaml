# Saves the lines of every *.txt file under a folder to SQLite, and renames each
# file to NAME.done.<ms> once its lines are committed. It runs until Ctrl-C.
#
#   cp examples/python/sentences.txt examples/python/directory/inbox/
#   stormhost run examples/python/directory
#   stormhost run examples/python/directory --set input=/srv/inbox --set database=/srv/lines.db
name: directory

config:
  topology.acker.executors: 0
  topology.max.spout.pending: 5000
  topology.tick.tuple.freq.secs: 5
  directory.database: "${database:-inbox/lines.db}" # relative to this file

spouts:
  - id: files
    builtin: dir
    with: {path: "${input:-inbox}", pattern: "*.txt"}

bolts:
  # With 0 ackers, a bolt has finished a tuple once it has read it.
  - id: show
    command: [python3, show_lines.py]
  # This one must be waited for: no file is renamed before its commit.
  - id: save
    command: [python3, save_lines.py]
    acks: true
    config: {topology.tick.tuple.freq.secs: 10}

streams:
  - {from: files, to: show}
  - {from: files, to: save}
