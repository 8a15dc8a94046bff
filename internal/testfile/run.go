package testfile

import (
	"context"
	"fmt"
	"iter"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/stormhost/stormhost/internal/rig"
	"github.com/stormhost/stormhost/internal/text"
)

// Options say how a file is run.
type Options struct {
	// Select, if set, picks cases by name.
	Select func(name string) bool
	// Update makes cases run to their end whatever differs, for [File.Update].
	Update bool
}

// A Result is how one case went.
type Result struct {
	Case *Case
	Time time.Duration
	// Failure is empty if the case passed. Otherwise it is fit for a terminal, and
	// its first line says where and what.
	Failure string

	updates []update
}

// Updated reports whether [File.Update] has something to write for the case.
func (r Result) Updated() bool { return len(r.updates) > 0 }

// Run runs the file's cases, several at once unless it is serial, and yields their
// results in the file's order. When it returns, no child is left.
func (f *File) Run(ctx context.Context, opts Options) iter.Seq[Result] {
	return func(yield func(Result) bool) {
		ctx, cancel := context.WithCancel(ctx)
		var workers sync.WaitGroup
		defer workers.Wait()
		defer cancel()

		type job struct {
			c      *Case
			result chan Result
		}
		var results []chan Result
		jobs := make(chan job, len(f.Cases))
		for i := range f.Cases {
			if c := &f.Cases[i]; opts.Select == nil || opts.Select(c.Name) {
				results = append(results, make(chan Result, 1))
				jobs <- job{c, results[len(results)-1]}
			}
		}
		close(jobs)
		for range f.workers() {
			workers.Go(func() {
				w := worker{file: f, ctx: ctx, update: opts.Update, kept: map[string]*rig.Component{}, ended: map[string]bool{}}
				defer w.release()
				for j := range jobs {
					if ctx.Err() == nil {
						j.result <- w.run(j.c)
					}
					close(j.result)
				}
			})
		}
		for _, result := range results {
			if r := <-result; ctx.Err() != nil || !yield(r) {
				return
			}
		}
	}
}

func (f *File) workers() int {
	if f.Serial {
		return 1
	}
	return runtime.GOMAXPROCS(0)
}

// A trial is one run of a case.
type trial struct {
	Result
	update bool
	blank  bool // the case expects nothing yet
	output strings.Builder
}

func (w *worker) run(c *Case) Result {
	began := time.Now()
	t := &trial{Case: c, update: w.update, blank: !c.expects()}
	if len(c.Steps) == 0 && c.subject.node == nil {
		t.finish(rig.RunWhole(w.ctx, c.subject.topology, w.file.Timeout))
	} else if r, err := w.start(c); err != nil {
		t.finish(rig.Outcome{}, err)
	} else {
		t.runSteps(r)
		w.end(t, r)
	}
	if t.Time = time.Since(began); t.Failure != "" {
		t.updates = nil
	}
	return t.Result
}

func (t *trial) runSteps(r rig.Rig) {
	for i, step := range t.Case.Steps {
		if t.blank {
			step = t.Case.subject.expectAll(step)
		}
		outcome, err := t.do(r, &step)
		t.output.WriteString(outcome.Output)
		if err != nil {
			t.fail(step.Node.Line, err.Error())
			return
		}
		ds := step.compare(&outcome, t.Case.ordered() && t.Case.subject.node != nil)
		if t.blank {
			ds = append(ds, step.unwritten(ds)...)
		}
		if t.judge(ds, outcome.Evidence, "steps", strconv.Itoa(i)); t.Failure != "" {
			return
		}
	}
}

// close ends the input, unless a step has, and ends the rig.
func (t *trial) close(r rig.Rig) {
	defer r.Kill()
	switch steps := t.Case.Steps; {
	case t.Failure != "":
	case len(steps) > 0 && steps[len(steps)-1].Close:
		t.finish(rig.Outcome{}, nil)
	default:
		t.finish(r.Do(rig.Action{Close: true}))
	}
}

// finish judges a case's end.
func (t *trial) finish(last rig.Outcome, err error) {
	c := *t.Case
	if err != nil {
		t.fail(c.Node.Line, err.Error())
		return
	}
	t.output.WriteString(last.Output)
	if t.blank && t.output.Len() > 0 {
		c.Output = new(string)
	}
	ds := c.compareOutput(t.output.String())
	for _, fault := range last.Faults {
		ds = append(ds, difference{in: c.Node, why: fault})
	}
	if t.judge(ds, last.Evidence); t.blank && t.Failure == "" && len(t.updates) == 0 {
		t.fail(c.Node.Line, "the topology printed nothing, so there is nothing to expect")
	}
}

// judge fails the case at any difference that will not be written to the file.
// within leads from the case to the step that they are of, if they are of one.
func (t *trial) judge(ds []difference, evidence rig.Evidence, within ...string) {
	var line int
	var whys []string
	for _, d := range ds {
		if t.update && d.got != "" {
			owner := append([]string{"cases", strconv.Itoa(t.Case.index)}, within...)
			t.updates = append(t.updates, update{d.in.Line, owner, d.path, d.got})
			continue
		}
		if whys = append(whys, d.why); line == 0 {
			line = d.in.Line
			if len(d.path) > 0 {
				line = d.in.Key(d.path[0]).Line
			}
		}
	}
	if len(whys) > 0 {
		t.fail(line, strings.Join(whys, "\n")+evidence.String())
	}
}

func (t *trial) fail(line int, why string) {
	t.Failure = text.Escape(fmt.Sprintf("%s:%d: %s", t.Case.Node.File, line, why))
}
