package main

import (
	"cmp"
	"errors"
	"io"
	"net/http"
	"runtime"
	"sync/atomic"
	"time"
)

// flat is the ratio up to which memory counts as not having grown.
const flat = 1.1

func measureMemory(b *bench) []line {
	of := func(lines int) job { return job{name: "memory", workload: headline.entirely(sentences(lines))} }
	onStorm, large := of(100_000), func() (outcome, error) { return outcome{}, errSkipped }
	onStorm.adapter, onStorm.cold = apache, true
	if b.wants("memory/10M") || b.wants("scale/time") || b.wants("scale/memory") {
		large = b.probe(stormhost, of(10_000_000))
	}
	t := turns(1, b.probe(tunedStorm, onStorm), b.probe(stormhost, of(100_000)), b.probe(stormhost, of(1_000_000)), large)
	seconds := func(o outcome) float64 { return o.took.Seconds() }
	tenfold := func(name, what string, figure func(outcome) float64, limit float64) line {
		base := t[2].pick(figure).noted("for 1 million")
		return line{name: name, what: what, reference: base, own: t[3].pick(figure)}.ratioAtMost(limit, base)
	}
	return []line{
		line{name: "memory/100k", what: "host's peak MB, 100,000 lines", tuned: t[0].pick(outcome.megabytes), own: t[1].pick(outcome.megabytes)}.atMost(30),
		line{name: "memory/10M", what: "host's peak MB, 10 million lines", own: t[3].pick(outcome.megabytes)}.atMost(30),
		tenfold("scale/time", "seconds for 10 million lines", seconds, 11),
		tenfold("scale/memory", "host's peak MB for 10 million lines", outcome.megabytes, flat),
	}
}

// cost compares the headline's rate with a feature and without it.
func (b *bench) cost(l line, floor float64, with host, without job) []line {
	without.children = cmp.Or(b.children, runtime.NumCPU())
	t := turns(2*b.rounds, // a few percent are hard to tell from noise
		(&runner{bench: b, host: steadyStormhost, job: without}).lap,
		(&runner{bench: b, host: with, job: job{name: l.name, workload: headline.withChildren(without.children)}}).lap)
	l.reference, l.own = rates(t[0]).noted("without"), rates(t[1])
	return []line{l.ratioAtLeast(floor, l.reference)}
}

// measureSafety turns off all that can be: the bookkeeping for redelivery has no switch.
func measureSafety(b *bench) []line {
	work := headline
	work.describe = func(path string, n int) description {
		d := headline.describe(path, n)
		d.Bolts[0].Heartbeats = new(false)
		return d
	}
	return b.cost(line{name: "cost/safety", what: "words/s with timeouts, heartbeats and retries"}, 0.95,
		steadyStormhost, job{workload: work, flags: []string{"--no-timeouts", "--retries", "0"}})
}

func measureHTTP(b *bench) []line {
	return b.cost(line{name: "cost/http", what: "words/s with --http, /metrics read twice a second"}, 0.97,
		scraped, job{workload: headline})
}

// scraped is steadyStormhost with a reader of its metrics.
func scraped(b *bench, j job) (outcome, error) {
	const addr = "127.0.0.1:8080" // in our own namespace
	var answered atomic.Bool
	done, poll := make(chan struct{}), time.Tick(min(b.span/4, time.Second/2))
	defer close(done)
	go func() {
		for {
			select {
			case <-done:
				return
			case <-poll:
				if response, err := http.Get("http://" + addr + "/metrics"); err == nil {
					_, _ = io.Copy(io.Discard, response.Body)
					_ = response.Body.Close()
					answered.CompareAndSwap(false, response.StatusCode == http.StatusOK)
				}
			}
		}
	}()
	j.flags = []string{"--http", addr}
	o, err := steadyStormhost(b, j)
	if err == nil && !answered.Load() {
		err = errors.New("/metrics never answered")
	}
	return o, err
}

// measureLibrary runs the headline from a Go program. A tuple here is a word.
func measureLibrary(b *bench) []line {
	j := job{name: "library", workload: headline, limit: b.span}
	j.embedded = true
	profiled := j
	profiled.name, profiled.flags = "library/locks", []string{"--profiles", b.dir}
	t := turns(b.rounds, b.probe(stormhost, j), once(b.probe(stormhost, profiled)))
	words := func(o outcome) float64 { return float64(o.lines() * wordsPerLine) }
	of := func(name, what string, t trial[outcome], figure func(outcome) float64) line {
		return line{name: "library/" + name, what: what, own: t.pick(figure)}
	}
	return []line{
		of("rate", "words/s through the Go library, start included", t[0], func(o outcome) float64 { return words(o) / o.took.Seconds() }),
		of("cpu", "host's CPU ns a word", t[0], func(o outcome) float64 { return 1e9 * o.usage.cpu / words(o) }),
		of("allocations", "host's allocations a word", t[0], func(o outcome) float64 { return o.Mallocs / words(o) }),
		of("locks", "ms a second spent waiting for locks; mutex.pprof and block.pprof are in -dir", t[1],
			func(o outcome) float64 { return 1000 * o.MutexWait / o.took.Seconds() }),
	}
}

// measureSlowTask holds stormhost against three bare fast tasks and a hundredth of one.
func measureSlowTask(b *bench) []line {
	j := job{name: "slow-task", workload: sleepers(100), adapter: ours}
	onStorm := job{workload: j.workload, adapter: apache}
	t := turns(b.rounds,
		once((&runner{bench: b, host: standardStorm, job: onStorm}).lap),
		once((&runner{bench: b, host: tunedStorm, job: onStorm}).lap),
		(&runner{bench: b, host: steadyStormhost, job: j}).lap,
		func() (lap, error) {
			fast, err := b.ceiling(j, 3)
			return lap{rate: fast.rate * 3.01 / 3}, err
		})
	l := line{
		name: "slow-task", what: "tuples/s under shuffle, one task of four 100 times slower",
		standard: rates(t[0]), tuned: rates(t[1]), own: rates(t[2]), reference: rates(t[3]).noted("summed"),
	}
	return []line{l.ratioAtLeast(0.9, l.reference)}
}
