package main

import (
	"runtime"
	"slices"
	"strconv"
)

// A description is a topology file. It is written as JSON, which stormhost
// reads as YAML, and from which the Java driver builds Storm's topology.
type description struct {
	Name    string      `json:"name"`
	Spouts  []component `json:"spouts"`
	Bolts   []component `json:"bolts"`
	Streams []stream    `json:"streams"`
}

type component struct {
	ID          string         `json:"id"`
	Builtin     string         `json:"builtin,omitempty"`
	With        map[string]any `json:"with,omitempty"`
	Command     []string       `json:"command,omitempty"`
	Outputs     []string       `json:"outputs,omitempty"`
	Parallelism int            `json:"parallelism,omitempty"`
	Config      map[string]any `json:"config,omitempty"`
	Heartbeats  *bool          `json:"heartbeats,omitempty"`
}

type stream struct {
	From     string   `json:"from"`
	To       string   `json:"to"`
	Grouping grouping `json:"grouping"`
}

type grouping struct {
	Type string   `json:"type"`
	Args []string `json:"args,omitempty"`
}

var (
	shuffle = grouping{Type: "SHUFFLE"}
	byKey   = grouping{Type: "FIELDS", Args: []string{"key"}}
	counter = component{ID: "count", Builtin: "count"}
	printer = component{ID: "print", Builtin: "print"}
)

// source is the id of every topology's spout.
const source = "source"

func from(spout component) description {
	spout.ID = source
	return description{Name: "bench", Spouts: []component{spout}}
}

func fromFile(path string) description {
	return from(component{Builtin: "lines", With: map[string]any{"path": path}})
}

func fromChildren(path string, n int) description {
	return from(python("", n, "spout.py", path))
}

// then adds a bolt that reads the component that was added last.
func (d description) then(g grouping, bolt component) description {
	last := source
	if len(d.Bolts) > 0 {
		last = d.Bolts[len(d.Bolts)-1].ID
	}
	return d.branch(last, g, bolt)
}

func (d description) branch(from string, g grouping, bolt component) description {
	d.Bolts = append(slices.Clip(d.Bolts), bolt)
	d.Streams = append(slices.Clip(d.Streams), stream{from, bolt.ID, g})
	return d
}

// sinks returns the bolts that nobody reads.
func (d description) sinks() []component {
	return slices.DeleteFunc(slices.Clone(d.Bolts), func(bolt component) bool {
		return slices.ContainsFunc(d.Streams, func(s stream) bool { return s.From == bolt.ID })
	})
}

func child(id string, n int, command ...string) component {
	return component{ID: id, Command: command, Outputs: []string{"key"}, Parallelism: n}
}

func python(id string, n int, args ...string) component {
	return child(id, n, append([]string{"python3"}, args...)...)
}

// A workload is a topology, its input, and what must come of it.
type workload struct {
	input input
	// describe is given the input's path, and the number of children of the main bolts.
	describe func(path string, n int) description
	// yield is how many tuples reach the sinks for each line; it is also the unit of a rate.
	yield int

	batch    int // if set, that many lines yield one tuple together
	children int // if set, there is no search for the best number
	window   int // the trees that Storm may have open at the least; 2,000 if not set
	// stormBatch replaces tuned Storm's batch size, where 100 tuples would take too long to gather.
	stormBatch int
	whole      bool // run all of the input, however long it takes
	embedded   bool // stormhost's side is the program in bench/embedded
	kafka      bool // the input is read from a topic, and path is the broker's address
	unusual    bool // it takes paths in the JVM that the warm-up did not, so Storm gets a lap more
	rounds     int  // if set, instead of -rounds
	needs      []program
}

// plenty is more than any host gets through in a timed run.
var plenty = sentences(3_000_000)

// wordCount is the main workload: a child splits lines, and the host counts the words.
func wordCount(command ...string) workload {
	return workload{input: plenty, yield: wordsPerLine, describe: func(path string, n int) description {
		return fromFile(path).then(shuffle, child("split", n, command...)).then(byKey, counter)
	}}
}

var headline = wordCount("python3", "split.py")

func (w workload) on(in input) workload {
	w.input = in
	return w
}

func (w workload) needing(programs ...program) workload {
	w.needs = programs
	return w
}

func (w workload) withChildren(n int) workload {
	w.children = n
	return w
}

// entirely is w on all of an input.
func (w workload) entirely(in input) workload {
	w.input, w.whole = in, true
	return w
}

// distinct cannot be cut short, so it has one round and no search.
func distinct() workload {
	w := headline.entirely(input{"distinct", 1_000_000 / wordsPerLine, distinctWords}).withChildren(runtime.NumCPU())
	w.rounds = 1
	return w
}

// inProcess has no child. Its bolt "split" is Go on stormhost, and Java on Storm.
var inProcess = workload{input: plenty, yield: wordsPerLine, embedded: true, needs: []program{embedded}, describe: func(path string, n int) description {
	split := component{ID: "split", Builtin: "split", Outputs: []string{"key"}, Parallelism: n}
	return fromFile(path).then(shuffle, split).then(byKey, counter)
}}

// allChildren is the word count with a Python spout and counter too.
func allChildren(path string, spouts, splitters, counters int) description {
	count := python("count", counters, "count.py")
	count.Outputs = []string{"key", "count"}
	return fromChildren(path, spouts).then(shuffle, python("split", splitters, "split.py")).then(byKey, count)
}

var pythonOnly = workload{input: plenty, yield: wordsPerLine, describe: func(path string, n int) description {
	return allChildren(path, 1, n, n)
}}

var manyChildren = workload{input: plenty, yield: wordsPerLine, children: 8, window: 5000, describe: func(path string, _ int) description {
	return allChildren(path, 5, 8, 12)
}}

var exclamation = workload{input: input{"words", 3_000_000, zipf(latin, 1)}, yield: 1, describe: func(path string, n int) description {
	return fromFile(path).then(shuffle, python("exclaim", n, "exclaim.py")).then(shuffle, counter)
}}

var chain = workload{input: plenty, yield: 1, children: 1, describe: func(path string, n int) description {
	d := fromFile(path)
	for i := range 10 {
		d = d.then(shuffle, python("relay"+strconv.Itoa(i), n, "relay.py"))
	}
	return d
}}

var fanOut = workload{input: plenty, yield: 10, children: 1, describe: func(path string, n int) description {
	d := fromFile(path)
	for i := range 10 {
		d = d.branch(source, shuffle, python("relay"+strconv.Itoa(i), n, "relay.py"))
	}
	return d
}}

// records passes a key and a body through a child, and counts the keys.
func records(in input) workload {
	return workload{input: in, yield: 1, unusual: true, describe: func(path string, n int) description {
		d, relay := fromFile(path), python("relay", n, "relay.py")
		relay.Outputs = []string{"key", "body"}
		d.Spouts[0].With["format"], d.Spouts[0].Outputs = "jsonl", relay.Outputs
		return d.then(shuffle, relay).then(byKey, counter)
	}}
}

func large() workload {
	w := records(input{"large", 500, largeRecords})
	w.window, w.stormBatch = 16, 1
	return w
}

// batching has a tick only so that stormhost's last one ends the last batch.
var batching = workload{input: plenty, yield: 1, batch: 1000, children: 1, window: 20_000, stormBatch: 5, describe: func(path string, n int) description {
	batch := python("batch", n, "batch.py")
	batch.Config = map[string]any{"topology.tick.tuple.freq.secs": 3600}
	return fromFile(path).then(shuffle, batch).then(shuffle, counter)
}}

// sleepers sleep 0.2 ms a tuple, the first of them that many times.
func sleepers(slowdown int) workload {
	return workload{input: plenty, yield: 1, children: 4, window: 500, stormBatch: 1, describe: func(path string, n int) description {
		return fromFile(path).then(shuffle, python("sleep", n, "sleep.py", "0.0002", strconv.Itoa(slowdown)))
	}}
}
