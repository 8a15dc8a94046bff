package protocol_test

import (
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stormhost/stormhost/internal/testenv"
	"github.com/stormhost/stormhost/shell"
	"github.com/stormhost/stormhost/topology"
)

// A chaosPlan is a random topology and what goes wrong in it. The spout emits
// [number, ""], and each bolt adds its name, so the sink sees every path taken.
type chaosPlan struct {
	inputs  int
	tracked bool
	bolts   []*chaosBolt
	loopTo  string // where the bolt that loops sends multiples of 7, once
	poison  []int
	kills   []int // a child is killed when the sink has had this many tuples
}

// A chaosBolt's exported fields reach its child as config.
type chaosBolt struct {
	Batch   int                    `json:"batch"`
	Joins   bool                   `json:"joins"` // each emit is anchored to the whole batch
	Loops   bool                   `json:"loops"`
	Mishaps map[string]chaosMishap `json:"mishaps"` // by number
	Marks   string                 `json:"marks"`   // a folder that remembers those that have happened

	name   string
	from   []string
	tasks  int
	keyed  bool
	apache bool
}

type chaosMishap struct {
	What   string `json:"what"`
	When   string `json:"when"` // before the emit, between that and the ack, or after
	Always bool   `json:"always"`
}

func pick[T any](random *rand.Rand, from ...T) T { return from[random.IntN(len(from))] }

func newChaosPlan(random *rand.Rand) *chaosPlan {
	oneIn := func(n int) bool { return random.IntN(n) == 0 }
	p := &chaosPlan{inputs: pick(random, 3, 40, 400), tracked: !oneIn(3)}
	sources := []string{"in"}
	for name := range strings.SplitSeq("abcd"[:1+random.IntN(4)], "") {
		b := &chaosBolt{
			name: name, tasks: 1 + random.IntN(2), keyed: oneIn(3), apache: oneIn(2),
			Batch: pick(random, 1, 1, 7, 1000), Joins: oneIn(4), Mishaps: map[string]chaosMishap{},
			from: slices.Compact([]string{pick(random, sources...), sources[len(sources)-1]}[:1+random.IntN(2)]),
		}
		p.bolts, sources = append(p.bolts, b), append(sources, name)
	}
	if i := random.IntN(len(p.bolts)); oneIn(2) {
		p.bolts[i].Loops, p.loopTo = true, p.bolts[random.IntN(i+1)].name
	}
	add := func(m chaosMishap) int {
		n := random.IntN(p.inputs)
		pick(random, p.bolts...).Mishaps[strconv.Itoa(n)] = m
		return n
	}
	for range random.IntN(5) {
		add(chaosMishap{What: pick(random, "raise", "exit", "kill", "print"), When: pick(random, "before", "between", "after")})
	}
	if oneIn(2) {
		add(chaosMishap{What: "ack", When: "after"})
	}
	if oneIn(3) {
		add(chaosMishap{What: pick(random, "hang", "stop", "deafen"), When: pick(random, "before", "between", "after")})
	}
	if oneIn(2) {
		p.poison = append(p.poison, add(chaosMishap{What: pick(random, "raise", "exit", "kill"), When: "before", Always: true}))
	}
	for range random.IntN(3) {
		p.kills = append(p.kills, 1+random.IntN(p.inputs))
	}
	return p
}

func (p *chaosPlan) String() string {
	description := fmt.Sprintf("%d inputs, tracked %t, loop to %q, kills at %d", p.inputs, p.tracked, p.loopTo, p.kills)
	for _, b := range p.bolts {
		description += fmt.Sprintf("\n%+v", *b)
	}
	return description
}

func (p *chaosPlan) readers(name string) []*chaosBolt {
	return slices.DeleteFunc(slices.Clone(p.bolts), func(b *chaosBolt) bool { return !slices.Contains(b.from, name) })
}

// paths returns what the sink must see of a number that has come as far as a component.
func (p *chaosPlan) paths(number int, path, at string) (paths []string) {
	if at != "in" {
		if path += at; p.bolts[at[0]-'a'].Loops && number%7 == 0 && !strings.Contains(path, "*") {
			return p.paths(number, path+"*", p.loopTo)
		}
	}
	for _, b := range p.readers(at) {
		paths = append(paths, p.paths(number, path, b.name)...)
	}
	if paths == nil {
		return []string{path}
	}
	return paths
}

func (p *chaosPlan) topology(t *testing.T, sink topology.Func) *topology.Topology {
	top, next := topology.New("chaos"), 0
	top.Spout("in", topology.SpoutFunc(func(_ context.Context, out topology.Emitter) error {
		if next == p.inputs {
			return io.EOF
		}
		m := topology.Message{Values: []any{next, ""}}
		if next++; p.tracked {
			m.ID = next
		}
		return out.Send(m)
	})).Outputs("number", "path")
	end := top.Bolt("sink", sink)
	for _, b := range p.bolts {
		cmd := shell.Command("python3", "testdata/chaos/bolt.py")
		if b.Marks = t.TempDir(); b.apache {
			cmd.Env = map[string]string{"PYTHONPATH": testenv.ApacheAdapters(t)}
		}
		node := top.Bolt(b.name, cmd).Outputs("number", "path").Stream("again", "number", "path").
			Parallelism(b.tasks).Stateless().Config("chaos", b).Config(topology.KeySubprocessTimeout, 2)
		if b.Batch > 1 {
			node.Config(topology.KeyTickPeriod, 1)
		}
		for _, from := range b.from {
			if node.Shuffle(from); b.keyed {
				node.Fields(from, "number")
			}
		}
		if b.name == p.loopTo {
			looper := p.bolts[slices.IndexFunc(p.bolts, func(b *chaosBolt) bool { return b.Loops })]
			node.Subscribe(looper.name, "again", topology.Grouping{Type: topology.Shuffle})
		}
		if len(p.readers(b.name)) == 0 {
			end.Shuffle(b.name)
		}
	}
	return top
}
