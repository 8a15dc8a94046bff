package flux_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/stormhost/stormhost/flux"
	"github.com/stormhost/stormhost/topology"
)

func TestWhatIsReplacedNeedsNoValues(t *testing.T) {
	enter(t, `
includes: [{file: old.yaml}, {file: new.yaml, override: true}]
config: {url: here, user: "${user}"}
spouts: [{id: java, builtin: test-words}]
bolts: [{id: b, className: com.example.Bolt, numTasks: "${tasks}"}]
-- old.yaml --
config: {url: "${url}", key: "${key}"}
spouts: [{id: java, className: com.example.Spout, parallelism: "${spouts}"}]
streams: [{from: java, to: b}]
-- new.yaml --
config: {user: me}
bolts: [{id: b, builtin: count}]
`)
	p := load(t, flux.Options{Config: topology.Config{"key": "k"}})
	assert.Equal(t, topology.Config{"url": "here", "user": "me", "key": "k"}, p.Topology.Config)

	add(t, `
-- old.yaml --
spouts:
  - {id: java, className: com.example.Spout, parallelism: &n "${spouts}"}
  - {id: kept, builtin: test-words, parallelism: *n}
`)
	assert.Contains(t, mistakes(t, flux.Options{}), "${spouts} has no value")
}

func TestNearKeysGetAWarning(t *testing.T) {
	enter(t, `
config: {topology.max_spout_pending: 5, topology.debug: false, topology.workers: 1, topology.users: [], mine: 1}
spouts: [{id: s, builtin: test-words, config: {topology.tick.tuple.freq.sec: 1}}]
`)
	p := load(t, flux.Options{Config: topology.Config{"Topology.Debug": true}})

	assert.Equal(t, []string{
		`-o: stormhost only passes "Topology.Debug" on to the children; did you mean "topology.debug"?`,
		`topology.yaml:1:38: stormhost only passes "topology.max_spout_pending" on to the children; did you mean "topology.max.spout.pending"?`,
		`topology.yaml:2:78: stormhost only passes "topology.tick.tuple.freq.sec" on to the children; did you mean "topology.tick.tuple.freq.secs"?`,
	}, p.Warnings)
}

func TestMistakesAroundABuiltin(t *testing.T) {
	enter(t, `
spouts:
  - {id: a, builtin: lines, path: in.txt}
  - {id: b, builtin: test-words, outputs: {words: [word]}}
bolts: [{id: p, builtin: print}]
streams: [{from: b, to: p, grouping: {streamId: words}}]
`)
	assert.Equal(t, `2:29: "path" is an option of lines, so write with: {path: ...}
3:44: test-words emits only on the default stream, so nothing would come on "words"`, mistakes(t, flux.Options{}))
}
