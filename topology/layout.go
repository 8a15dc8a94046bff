package topology

import (
	"maps"
	"slices"
	"unicode/utf16"

	"github.com/stormhost/stormhost/multilang"
)

// ackerID is the component of Storm's ackers. It takes up task numbers here
// too, so that every task has the number that it has on Storm.
const ackerID = "__acker"

// Tasks returns how many tasks a node has.
func (t *Topology) Tasks(n *Node) int {
	setting := func(key string, fallback int) int { return n.Config.Int(key, t.Config.Int(key, fallback)) }
	tasks := setting(KeyTasks, max(n.Parallelism, 1))
	return min(tasks, setting(KeyMaxParallelism, tasks))
}

func (t *Topology) ackers() int { return t.Config.Int(KeyAckers, t.Config.Int(KeyWorkers, 1)) }

// Subscriptions returns a node's inputs without those that a later one replaces.
func (n *Node) Subscriptions() []Input {
	var kept []Input
	for i, in := range n.Inputs {
		same := func(later Input) bool { return later.From == in.From && later.Stream == in.Stream }
		if !slices.ContainsFunc(n.Inputs[i+1:], same) {
			kept = append(kept, in)
		}
	}
	return kept
}

// Layout validates t and returns what each of its tasks is told, in the order of
// their ids. The host fills in the fields from [Info.Log] on. Tasks share maps,
// which nobody may change.
func (t *Topology) Layout() ([]*Info, error) {
	if err := t.Validate(); err != nil {
		return nil, err
	}
	owners := t.numberTasks()
	var infos []*Info
	for id := 1; id <= len(owners); id++ {
		n := t.Node(owners[id])
		if n == nil {
			continue
		}
		var info Info
		if owners[id-1] == n.ID {
			info = *infos[len(infos)-1]
			info.Index++
		} else {
			info = t.firstTask(n, owners)
		}
		info.TaskID = id
		infos = append(infos, &info)
	}
	return infos, nil
}

// numberTasks follows Storm, which sorts the ids as Java strings.
func (t *Topology) numberTasks() map[int]string {
	ackers := t.ackers()
	counts := map[string]int{ackerID: min(ackers, t.Config.Int(KeyMaxParallelism, ackers))}
	for _, n := range t.Nodes {
		counts[n.ID] = t.Tasks(n)
	}
	javaOrder := func(a, b string) int { return slices.Compare(utf16.Encode([]rune(a)), utf16.Encode([]rune(b))) }
	owners := map[int]string{}
	for _, id := range slices.SortedFunc(maps.Keys(counts), javaOrder) {
		for range counts[id] {
			owners[len(owners)+1] = id
		}
	}
	return owners
}

func (t *Topology) firstTask(n *Node, owners map[int]string) Info {
	info := Info{
		Context: t.context(n, owners),
		Conf:    t.conf(n),
		IsSpout: n.IsSpout,
		Count:   t.Tasks(n),
		Acks:    t.ackers() > 0,
	}
	if n.Acks != nil {
		info.Acks = *n.Acks
	}
	info.Stateful = !n.Stateless && slices.ContainsFunc(n.Subscriptions(), func(in Input) bool {
		return in.Grouping.Type == Fields || in.Grouping.Type == Global || in.Grouping.Type == PartialKey
	})
	return info
}

// conf merges the defaults that adapters rely on, the topology's config and the node's.
func (t *Topology) conf(n *Node) Config {
	conf := Config{
		"storm.id": t.Name, KeyDebug: false, KeyMessageTimeout: 30, KeyEnableTimeouts: true, KeyWorkers: 1,
		KeyMaxSpoutPending: nil, KeyTickPeriod: nil, KeyTasks: nil, KeyMaxParallelism: nil,
	}
	for _, layer := range []Config{t.Config, n.Config} {
		for key, value := range layer {
			if value != nil || conf[key] == nil || key == KeyTickPeriod || key == KeyMaxSpoutPending {
				conf[key] = value
			}
		}
	}
	conf[KeyName], conf[KeyAckers] = t.Name, t.ackers()
	return conf
}

func (t *Topology) context(n *Node, owners map[int]string) multilang.Context {
	c := multilang.Context{
		ComponentID:  n.ID,
		Tasks:        owners,
		Streams:      append([]string{}, slices.Sorted(maps.Keys(n.Streams))...),
		OutputFields: n.fields(),
		Targets:      map[string]map[string]multilang.Grouping{},
		Sources:      map[string]map[string]multilang.Grouping{},
		SourceFields: map[string]map[string][]string{},
	}
	put := func(m map[string]map[string]multilang.Grouping, outer, inner string, g Grouping) {
		if m[outer] == nil {
			m[outer] = map[string]multilang.Grouping{}
		}
		m[outer][inner] = g.describe()
	}
	for _, in := range n.Inputs {
		put(c.Sources, in.From, in.Stream, in.Grouping)
		c.SourceFields[in.From] = t.Node(in.From).fields()
	}
	for _, target := range t.Nodes {
		for _, in := range target.Inputs {
			if in.From == n.ID {
				put(c.Targets, in.Stream, target.ID, in.Grouping)
			}
		}
	}
	return c
}

// fields returns Streams with nothing nil, which JSON would write as null.
func (n *Node) fields() map[string][]string {
	fields := map[string][]string{}
	for stream, names := range n.Streams {
		fields[stream] = append([]string{}, names...)
	}
	return fields
}
