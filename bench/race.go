package main

import (
	"cmp"
	"fmt"
	"math"
	"runtime"
	"strings"
)

// A race compares the hosts' rates on one workload. Storm runs it with Apache's adapters.
type race struct {
	name, what string
	work       workload
	entries    []entry
}

// An entry is one way for stormhost to run a race.
type entry struct {
	name    string
	adapter adapter
	times   float64 // the target, over Storm's better setting
	// ceiling lowers the target to 85% of the child's own ceiling, if it lies above that ceiling.
	ceiling bool
}

func bothAdapters(withOurs, withApache float64) []entry {
	return []entry{{"/ours", ours, withOurs, false}, {"/apache", apache, withApache, false}}
}

func (r race) row() row {
	names := make([]string, len(r.entries))
	for i, e := range r.entries {
		names[i] = r.name + e.name
	}
	return row{names: names, measure: r.measure, needs: r.work.needs}
}

// A lap is a rate, and the number of children that gave it if they were searched for.
type lap struct {
	rate, hostShare float64
	children        int
}

func rates(t trial[lap]) series {
	s := t.pick(func(l lap) float64 { return l.rate })
	if t.err == nil && t.values[0].children > 0 {
		s.note = fmt.Sprintf("×%d", t.values[0].children)
	}
	if share := t.pick(func(l lap) float64 { return l.hostShare }).median(); share > 0 {
		s.note = strings.TrimSpace(fmt.Sprintf("%s host %.0f%%", s.note, 100*share))
	}
	return s
}

func skip() (lap, error) { return lap{}, errSkipped }

func (r race) measure(b *bench) []line {
	tuned := &runner{bench: b, host: tunedStorm, job: job{workload: r.work, adapter: apache}}
	standard := &runner{bench: b, host: standardStorm, job: tuned.job, like: tuned}
	probes := []func() (lap, error){tuned.against(standard), standard.against(tuned)}
	if r.work.unusual {
		_, _ = tuned.rate(runtime.NumCPU()) // an error will come again
	}
	for _, e := range r.entries {
		own, ceiling := r.probes(b, e, tuned)
		probes = append(probes, own, ceiling)
	}
	trials := turns(cmp.Or(r.work.rounds, b.rounds), probes...)
	lines := make([]line, len(r.entries))
	for i, e := range r.entries {
		lines[i] = e.judge(line{
			name: r.name + e.name, what: r.what,
			tuned: rates(trials[0]), standard: rates(trials[1]),
			own: rates(trials[2+2*i]), reference: rates(trials[3+2*i]).noted("ceiling"),
		})
	}
	return lines
}

func (r race) probes(b *bench, e entry, tuned *runner) (own, ceiling func() (lap, error)) {
	name := r.name + e.name
	if !b.wants(name) {
		return skip, skip
	}
	j := job{name: name, workload: r.work, adapter: e.adapter}
	own, ceiling = (&runner{bench: b, host: steadyStormhost, job: j}).lap, skip
	if e.adapter == shipped {
		own = once((&runner{bench: b, host: tunedStorm, job: j, like: tuned}).lap)
	}
	if e.ceiling && b.only != "storm" {
		ceiling = func() (lap, error) { return b.ceiling(j, runtime.NumCPU()) }
	}
	return own, ceiling
}

// better returns the figures of Storm's faster setting.
func (l line) better() series {
	if len(l.tuned.values) == 0 || l.standard.median() > l.tuned.median() {
		return l.standard
	}
	return l.tuned
}

func (e entry) judge(l line) line {
	l = l.ratioAtLeast(e.times, l.better())
	if e.adapter == shipped {
		l.what += ", our adapter on tuned Storm"
	}
	if e.ceiling && e.times*l.better().median() > l.reference.median() {
		share := l.own.over(l.reference).median()
		l.target = fmt.Sprintf("%s is above the ceiling, so ≥ 85%% of that; is %.0f%%", strings.TrimPrefix(l.target, "≥ "), 100*share)
		l.margin = share - 0.85
	}
	return l
}

// A runner takes one host's laps of a job. Its first finds the best number of children.
type runner struct {
	bench *bench
	host  host
	job   job
	like  *runner // if set, its best number serves instead of a search
	first lap
}

func (r *runner) lap() (l lap, err error) {
	fixed := cmp.Or(r.job.children, r.bench.children)
	found := r.first.children
	if r.like != nil {
		found = cmp.Or(found, r.like.first.children)
	}
	if n := cmp.Or(fixed, found); n > 0 {
		l, err = r.rate(n)
		l.children = found
	} else {
		l, err = climb(runtime.NumCPU(), r.rate)
	}
	r.first = cmp.Or(r.first, l)
	return l, err
}

// against is lap for one of Storm's settings. One that was far behind the other
// in the first round sits out the rest, since no ratio rests on it.
func (r *runner) against(rival *runner) func() (lap, error) {
	return func() (lap, error) {
		if r.first.rate > 0 && r.first.rate < 0.75*rival.first.rate {
			return lap{}, errEnough
		}
		return r.lap()
	}
}

func (r *runner) rate(children int) (lap, error) {
	j := r.job
	j.children = children
	if !j.whole {
		j.limit = r.bench.span
	}
	o, err := r.bench.run(r.host, j)
	return lap{o.Rate * float64(j.yield), o.hostShare, children}, err
}

// climb doubles the number of children, or else halves it, while that gains 5%.
func climb(start int, rate func(children int) (lap, error)) (best lap, err error) {
	if best, err = rate(start); err != nil {
		return lap{}, err
	}
	for _, factor := range []float64{2, 0.5} {
		for gained := true; gained; {
			n := int(math.Floor(float64(best.children) * factor))
			if n < 1 || n > 8*start {
				break
			}
			next, err := rate(n)
			if err != nil {
				return lap{}, err
			}
			if gained = next.rate > 1.05*best.rate; next.rate > best.rate {
				best = next
			}
		}
		if best.children != start {
			break
		}
	}
	return best, nil
}
