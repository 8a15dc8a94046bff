package web

import (
	"slices"
	"strconv"
	"time"

	"github.com/stormhost/stormhost/internal/monitor"
	"github.com/stormhost/stormhost/internal/monitor/graph"
	"github.com/stormhost/stormhost/internal/monitor/usage"
	"github.com/stormhost/stormhost/internal/text"
	"github.com/stormhost/stormhost/runtime"
	"github.com/stormhost/stormhost/topology"
)

// Limits on the errors in a view, which is sent every second.
const (
	maxErrors    = 30
	maxErrorSize = 16 << 10
)

// A view is all that the page shows. Its form is private to the page.
type view struct {
	Run        string          `json:"run"`
	Name       string          `json:"name"`
	State      runtime.State   `json:"state"`
	Seconds    float64         `json:"seconds"`
	Progress   *progressView   `json:"progress"`
	Components []componentView `json:"components"`
	Edges      []edgeView      `json:"edges"`
	Errors     []errorView     `json:"errors"`
	History    []sample        `json:"history"`
}

type progressView struct {
	Share float64 `json:"share"`
	Left  float64 `json:"left"`
}

type componentView struct {
	ID         string `json:"id"`
	Spout      bool   `json:"spout"`
	Bottleneck bool   `json:"bottleneck"`
	Restarting bool   `json:"restarting"`
	point
	totals
	Load  float64    `json:"load"`
	Tasks []taskView `json:"tasks"`
}

type totals struct {
	Received    int64 `json:"received"`
	Emitted     int64 `json:"emitted"`
	Acked       int64 `json:"acked"`
	Failed      int64 `json:"failed"`
	Restarts    int64 `json:"restarts"`
	DeadLetters int64 `json:"deadLetters"`
}

type taskView struct {
	ID  int  `json:"id"`
	Pid int  `json:"pid"`
	Up  bool `json:"up"`
	totals
	Queued  int64                `json:"queued"`
	Pending int64                `json:"pending"`
	Cores   *float64             `json:"cores"` // null until it has been measured
	Memory  int64                `json:"memory"`
	Metrics map[string][2]string `json:"metrics"` // last and sum; as text, since JSON has no NaN
}

type edgeView struct {
	From   string  `json:"from"`
	To     string  `json:"to"`
	Label  string  `json:"label"`
	Tuples int64   `json:"tuples"`
	Rate   float64 `json:"rate"`
}

type errorView struct {
	Time      time.Time `json:"time"`
	Component string    `json:"component"`
	Task      int       `json:"task"`
	Text      string    `json:"text"`
}

func newView(t *topology.Topology, before, now runtime.Stats, used map[int]usage.Usage, cores map[int]float64) view {
	v := view{
		Name: text.EscapeLine(t.Name), State: now.State, Seconds: now.Elapsed.Seconds(),
		Components: []componentView{}, Edges: []edgeView{}, Errors: lastErrors(now),
	}
	if p, finite := monitor.MeasureProgress(before, now); finite {
		v.Progress = &progressView{Share: p.Share, Left: p.Left.Seconds()}
	}
	rates := monitor.Measure(before, now)
	for i, c := range now.Components {
		component := componentView{
			ID: text.EscapeLine(c.ID), Spout: c.IsSpout, Bottleneck: c.ID == rates.Bottleneck, Restarting: monitor.Restarting(c, now.State) > 0,
			point: newPoint(c, rates.Components[i]), totals: newTotals(c.Counts), Load: rates.Components[i].Load,
		}
		for _, task := range c.Tasks {
			tv := newTaskView(task)
			tv.Memory = used[task.Pid].Memory
			if share, ok := cores[task.Pid]; ok {
				tv.Cores = &share
			}
			component.Tasks = append(component.Tasks, tv)
		}
		v.Components = append(v.Components, component)
	}
	for i, e := range now.Edges {
		v.Edges = append(v.Edges, edgeView{
			From: text.EscapeLine(e.From), To: text.EscapeLine(e.To), Label: graph.Label(e.Input),
			Tuples: e.Tuples, Rate: rates.Edges[i],
		})
	}
	return v
}

func newTotals(c runtime.Counts) totals {
	return totals{c.Received, c.Emitted, c.Acked, c.Failed, c.Restarts, c.DeadLetters}
}

func newTaskView(task runtime.TaskStats) taskView {
	v := taskView{
		ID: task.ID, Pid: task.Pid, Up: task.Up, totals: newTotals(task.Counts),
		Queued: task.Queued, Pending: task.Pending, Metrics: map[string][2]string{},
	}
	number := func(f float64) string { return strconv.FormatFloat(f, 'g', 12, 64) }
	for name, m := range task.Metrics {
		v.Metrics[text.EscapeLine(name)] = [2]string{number(m.Last), number(m.Sum)}
	}
	return v
}

// lastErrors returns the newest first. It takes from the components in turn, so
// that a noisy one cannot push out another's only error.
func lastErrors(now runtime.Stats) []errorView {
	errs := []errorView{}
	for age := 1; age <= maxErrors; age++ {
		for _, c := range now.Components {
			if age <= len(c.Errors) && len(errs) < maxErrors {
				e := c.Errors[len(c.Errors)-age]
				errs = append(errs, errorView{e.Time, text.EscapeLine(c.ID), e.Task, text.Escape(text.Clip(e.Text, maxErrorSize))})
			}
		}
	}
	slices.SortStableFunc(errs, func(a, b errorView) int { return b.Time.Compare(a.Time) })
	return errs
}
