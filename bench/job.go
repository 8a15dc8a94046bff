package main

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"runtime"
	"strings"
	"time"
)

// A host runs a job to its end.
type host func(*bench, job) (outcome, error)

// A job is one run of a workload.
type job struct {
	workload
	adapter adapter
	limit   time.Duration // how long the spouts emit; 0 is to the end of the input
	table   bool          // check the count of each word

	tuned bool // Storm only
	cold  bool // Storm only: in a new JVM

	name  string   // stormhost only: the row, after which its topology file and CPU profile are named
	flags []string // stormhost only
	lossy bool     // stormhost only: exit status 1 is expected

	stdin, stdout string        // named pipes in place of the input, and for the bolt "print"
	started       func(pid int) // is told the host's process

	path string // of the input
}

type counts struct{ Received, Emitted, Acked, Failed, Restarts int }

// An outcome is what a host reports, and what was seen of it from outside.
type outcome struct {
	Components map[string]counts
	Table      map[string]int
	Rate       float64 // Storm only: steady lines a second
	Ended      int64   // Storm only: Unix milliseconds at the last ack
	Mallocs    float64 // bench/embedded only
	MutexWait  float64 // bench/embedded only: seconds

	took  time.Duration // from the host's launch
	usage usage
	// hostShare is stormhost's own part of the CPU time that it and its children used.
	hostShare float64
	// cutShort says that Storm was stopped with tuples in flight.
	cutShort bool
}

func (o outcome) lines() int            { return o.Components[source].Emitted }
func (o outcome) milliseconds() float64 { return milliseconds(o.took) }
func (o outcome) megabytes() float64    { return o.usage.peak }

func milliseconds(d time.Duration) float64 { return d.Seconds() * 1000 }

func (j job) description() description { return j.describe(j.path, j.children) }

func (j job) fileName() string { return strings.ReplaceAll(cmp.Or(j.name, "scratch"), "/", "-") }

// deadline is how long a job may take before it counts as hung.
func (j job) deadline() time.Duration {
	if j.limit > 0 {
		return j.limit + time.Minute
	}
	return 5 * time.Minute
}

// resolve fills in a job's defaults, and makes its input.
func (b *bench) resolve(j job) (_ job, err error) {
	j.adapter = cmp.Or(j.adapter, ours)
	j.children = cmp.Or(j.children, b.children, runtime.NumCPU())
	if j.started == nil {
		j.started = func(int) {}
	}
	switch {
	case j.stdin != "":
		j.path = "-"
	case j.kafka:
		j.path, err = b.topic(j.input)
	default:
		j.path, err = b.file(j.input)
	}
	return j, err
}

// run runs a job, and fails unless every tuple is accounted for.
func (b *bench) run(on host, j job) (outcome, error) {
	j, err := b.resolve(j)
	if err != nil {
		return outcome{}, err
	}
	o, err := on(b, j)
	if err == nil {
		err = j.check(o)
	}
	if err == nil && j.whole && o.lines() != b.scaled(j.input.lines) {
		err = fmt.Errorf("read %d lines of %d", o.lines(), b.scaled(j.input.lines))
	}
	return o, err
}

// probe is run, for turns.
func (b *bench) probe(on host, j job) func() (outcome, error) {
	return func() (outcome, error) { return b.run(on, j) }
}

func (j job) check(o outcome) error {
	spout := o.Components[source]
	if spout.Acked == 0 || spout.Acked != spout.Emitted && !o.cutShort || spout.Failed != 0 {
		return fmt.Errorf("the spout emitted %d tuples, of which %d were acked and %d failed", spout.Emitted, spout.Acked, spout.Failed)
	}
	batch := max(1, j.batch)
	due := func(lines int) int { return (lines*j.yield + batch - 1) / batch }
	got := 0
	for _, sink := range j.description().sinks() {
		got += o.Components[sink.ID].Received
	}
	if got < due(spout.Acked) || got > due(spout.Emitted) {
		return fmt.Errorf("%d lines, %d of them acked, gave %d tuples", spout.Emitted, spout.Acked, got)
	}
	if j.table {
		return checkTable(j.path, o.Table)
	}
	return nil
}

func checkTable(input string, got map[string]int) error {
	text, err := os.ReadFile(input)
	if err != nil {
		return err
	}
	want := map[string]int{}
	for word := range strings.FieldsSeq(string(text)) {
		want[word]++
	}
	if !maps.Equal(got, want) {
		return errors.New("the counts of the words are not those of the input")
	}
	return nil
}

// withLog adds the end of a log file to an error.
func withLog(err error, path string) error {
	text, _ := os.ReadFile(path) // without it, the error stands alone
	return fmt.Errorf("%w\n%s", err, text[max(0, len(text)-3000):])
}
