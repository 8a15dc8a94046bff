package topology_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stormhost/stormhost/topology"
)

var (
	spout topology.SpoutFunc
	bolt  topology.Func
)

func Example() {
	t := topology.New("words")
	t.Spout("lines", spout).Outputs("line")
	t.Bolt("split", bolt).Outputs("word").Shuffle("line")
	t.Bolt("count", bolt).Fields("split", "wrod")
	fmt.Println(t.Validate())
	// Output:
	// bolt "split": no spout or bolt named "line"; did you mean "lines"?
	// bolt "count": stream "default" of "split" has no field "wrod"; did you mean "word"?
}

func TestMistakes(t *testing.T) {
	for want, spoil := range map[string]func(*topology.Topology){
		"has no spout":           func(t *topology.Topology) { t.Nodes = nil },
		"is used twice":          func(t *topology.Topology) { t.Bolt("s", bolt) },
		"starts with __":         func(t *topology.Topology) { t.Bolt("__b", bolt) },
		"has nothing to run":     func(t *topology.Topology) { t.Bolt("b", nil) },
		`the field "x" twice`:    func(t *topology.Topology) { t.Bolt("b", bolt).Outputs("x", "x") },
		"no stream can lead":     func(t *topology.Topology) { t.Spout("t", spout).Shuffle("s") },
		`declares no stream`:     func(t *topology.Topology) { t.Bolt("b", bolt).Shuffle("b") },
		"needs the names":        func(t *topology.Topology) { t.Bolt("b", bolt).Fields("s") },
		"more than 10000 tasks":  func(t *topology.Topology) { t.Bolt("b", bolt).Parallelism(10_000) },
		"must be a whole number": func(t *topology.Topology) { t.Config[topology.KeyMessageTimeout] = time.Second },
	} {
		topo := topology.New("test")
		topo.Spout("s", spout).Outputs("x")
		require.NoError(t, topo.Validate())
		spoil(topo)
		var mistakes topology.Mistakes
		require.ErrorAs(t, topo.Validate(), &mistakes, want)
		assert.Len(t, mistakes, 1, want)
		assert.ErrorContains(t, mistakes, want)
	}
}

func TestTasksAreNumberedAsOnStorm(t *testing.T) {
	topo := topology.New("test")
	topo.Config[topology.KeyMaxParallelism] = 2
	topo.Spout("lines", spout).Outputs("line").Parallelism(5)
	topo.Bolt("Split", bolt).Shuffle("lines").Config(topology.KeyTasks, 1).Parallelism(2)
	topo.Bolt("count", bolt).Shuffle("lines").Global("lines").Config("own", true)
	infos, err := topo.Layout()
	require.NoError(t, err)

	assert.Equal(t, map[int]string{1: "Split", 2: "__acker", 3: "count", 4: "lines", 5: "lines"}, infos[0].Tasks)
	count := infos[1]
	assert.Equal(t, "FIELDS", count.Sources["lines"]["default"].Type, "the later subscription replaces the first")
	assert.True(t, count.Stateful)
	assert.Equal(t, true, count.Conf["own"])
	assert.NotContains(t, infos[0].Conf, "own")
	assert.Equal(t, []int{5, 1, 2}, []int{infos[3].TaskID, infos[3].Index, infos[3].Count})
}
