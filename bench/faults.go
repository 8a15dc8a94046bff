package main

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// unchecked runs a job on stormhost whose counts may include redeliveries.
func (b *bench) unchecked(j job) (outcome, error) {
	j, err := b.resolve(j)
	if err != nil {
		return outcome{}, err
	}
	return stormhost(b, j)
}

// killChild kills one of the host's splitters that it has not killed before,
// waiting for a successor if need be.
func (s *session) killChild(killed map[int]bool) {
	for limit := time.Now().Add(time.Minute); s.err == nil; time.Sleep(time.Millisecond) {
		alive := slices.DeleteFunc(childrenOf(s.pid, "split.py"), func(pid int) bool { return killed[pid] })
		if len(alive) > 0 {
			pid := alive[rand.IntN(len(alive))]
			killed[pid], s.err = true, syscall.Kill(pid, syscall.SIGKILL)
			return
		}
		if time.Now().After(limit) || usageOf(s.pid).resident == 0 {
			s.err = errors.New("no child is left to kill")
		}
	}
}

// converseWithKills is converse for a talk that kills children, each of which must be restarted.
func (b *bench) converseWithKills(j job, talk func(s *session, killed map[int]bool)) (*session, error) {
	var o outcome
	killed := map[int]bool{}
	s, err := b.converse(func(j job) (err error) {
		o, err = b.unchecked(j)
		return err
	}, j, func(s *session) { talk(s, killed) })
	if restarts := o.Components["split"].Restarts; err == nil && restarts != len(killed) {
		err = fmt.Errorf("%d kills gave %d restarts", len(killed), restarts)
	}
	return s, err
}

func same(x float64) float64 { return x }

func measureKills(a adapter) row {
	name := "kills/" + string(a)
	work := piped.on(input{source: marks}) // one word a line, so that every tuple is checked
	return row{names: []string{name}, measure: func(b *bench) []line {
		t := turns(1, func() (float64, error) {
			s, err := b.converseWithKills(job{name: name, workload: work, adapter: a}, func(s *session, killed map[int]bool) {
				for range b.scaled(100) {
					s.send(5000)
					s.killChild(killed)
					s.send(5000)
				}
			})
			if err != nil {
				return 0, err
			}
			return float64(s.lost()), nil
		})
		return []line{line{name: name, what: "lines lost of 1 million, with 100 SIGKILLs", own: t[0].pick(same)}.atMost(0)}
	}}
}

func measureGap(b *bench) []line {
	t := turns(b.rounds, func() (gap float64, err error) {
		s, err := b.converseWithKills(job{name: "gap", workload: piped.withChildren(1)}, func(s *session, killed map[int]bool) {
			s.trickle(b.span / 8)
			s.killChild(killed)
			s.trickle(b.span / 4)
		})
		if err != nil {
			return 0, err
		}
		if lost := s.lost(); lost > 0 {
			return 0, fmt.Errorf("%d lines were lost", lost)
		}
		for i := 1; i < len(s.sent); i++ {
			gap = max(gap, milliseconds(s.arrived[i].Sub(s.arrived[i-1])))
		}
		return gap, nil
	})
	return []line{line{name: "gap", what: "ms without output after the only child is killed", own: t[0].pick(same)}.atMost(100)}
}

const poisonLines = 10

// poisoned has its poison lines, "poison0" and so on, spread evenly.
func (b *bench) poisoned(lines int) input {
	every := max(1, b.scaled(lines)/poisonLines)
	return input{"poisoned", lines, func() func(int) string {
		next := sentences(lines).source()
		return func(i int) string {
			if i%every == every/2 && i/every < poisonLines {
				return "poison" + strconv.Itoa(i/every)
			}
			return next(i)
		}
	}}
}

func measurePoison(b *bench) []line {
	work, letters := wordCount("python3", "fragile.py"), b.path("dead-letters.jsonl")
	poison := job{name: "poison", workload: work.on(b.poisoned(100_000)), lossy: true, flags: []string{"--dead-letters", letters}}
	t := turns(b.rounds,
		b.probe(stormhost, job{workload: work.entirely(sentences(100_000))}),
		func() (outcome, error) {
			took, err := b.launchBare(job{workload: work, adapter: ours}, 1)
			return outcome{took: took}, err
		},
		func() (outcome, error) {
			_ = os.Remove(letters) // there is none in the first round
			o, err := b.unchecked(poison)
			if err != nil {
				return o, err
			}
			return o, checkDeadLetters(letters)
		})
	clean, launch := t[0].pick(outcome.milliseconds), t[1].pick(outcome.milliseconds)
	restarts := t[2].pick(func(o outcome) float64 { return float64(o.Components["split"].Restarts) })
	l := line{
		name: "poison", what: "ms for 100,000 lines, exactly 10 of them dead-lettered",
		reference: clean.noted("clean"), own: t[2].pick(outcome.milliseconds),
	}.atMost(2*clean.median() + restarts.median()*launch.median())
	l.target += fmt.Sprintf(": twice clean, and %s restarts of %s", number(restarts.median()), number(launch.median()))
	return []line{l}
}

func checkDeadLetters(path string) error {
	text, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	found := regexp.MustCompile(`poison\d+`).FindAllString(string(text), -1)
	distinct, letters := len(slices.Compact(slices.Sorted(slices.Values(found)))), strings.Count(string(text), "\n")
	if distinct != poisonLines || letters != poisonLines {
		return fmt.Errorf("%d dead letters hold %d of the %d poison lines", letters, distinct, poisonLines)
	}
	return nil
}

// endless is a spout that is far faster than its bolt.
var endless = workload{input: sentences(100_000), yield: 1, children: 1, describe: func(path string, n int) description {
	return fromChildren(path, 1).then(shuffle, python("sleep", n, "sleep.py", "0.01", "1"))
}}

// measureSoak uses Apache's storm.py, which reads all that it is sent. A timeout fails the check of the counts.
func measureSoak(b *bench) []line {
	type memory struct{ host, children float64 }
	span := time.Duration(float64(5*time.Minute) * b.size)
	samples := make(chan memory, 2)
	sample := func(pid int) {
		m := memory{host: usageOf(pid).resident}
		for _, child := range childrenOf(pid, "spout.py", "sleep.py") {
			m.children += usageOf(child).resident
		}
		samples <- m
	}
	_, err := b.run(stormhost, job{name: "soak", workload: endless, adapter: apache, limit: span, started: func(pid int) {
		time.AfterFunc(span/4, func() { sample(pid) })
		time.AfterFunc(span*19/20, func() { sample(pid) })
	}})
	early, late := trial[memory]{err: err}, trial[memory]{err: err}
	if err == nil {
		early.values, late.values = []memory{<-samples}, []memory{<-samples}
	}
	of := func(who string, figure func(memory) float64) line {
		return line{
			name: "soak/" + who, what: fmt.Sprintf("MB after %s of an endless spout into a 10 ms bolt, no timeout", span),
			reference: early.pick(figure).noted("at a quarter"), own: late.pick(figure),
		}.ratioAtMost(flat, early.pick(figure))
	}
	return []line{of("host", func(m memory) float64 { return m.host }), of("children", func(m memory) float64 { return m.children })}
}
