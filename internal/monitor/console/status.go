package console

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/stormhost/stormhost/internal/monitor"
	"github.com/stormhost/stormhost/internal/text"
	"github.com/stormhost/stormhost/runtime"
)

const minBar, maxBar = 10, 40

// status renders the live lines of a run.
type status struct {
	style
	name   string
	stats  func() runtime.Stats
	recent monitor.Window // for rates
	longer monitor.Window // for the time left
}

func newStatus(name string, stats func() runtime.Stats, st style) *status {
	return &status{
		style: st, name: name, stats: stats,
		recent: monitor.Window{Span: monitor.Recent},
		longer: monitor.Window{Span: 10 * time.Second},
	}
}

// lines returns a headline and a line for each component, or as many as fit.
func (st *status) lines(width, height int) []string {
	now := st.stats()
	rates := monitor.Measure(st.recent.Add(now), now)
	lines := []string{st.headline(now, rates, width)}
	if room := height - 2; room > 1 && len(now.Components) > 0 {
		lines = append(lines, st.components(now, rates, width, room)...)
	}
	return lines[:min(len(lines), height)]
}

func (st *status) headline(now runtime.Stats, rates monitor.Rates, width int) string {
	name := st.paint(bold, label(st.name))
	progress, finite := monitor.MeasureProgress(st.longer.Add(now), now)
	if !finite || now.State == runtime.Starting {
		return fmt.Sprintf("%s  %s  %s", name, now.State, now.Elapsed.Truncate(time.Second))
	}
	var rate float64
	for i, c := range now.Components {
		if c.IsSpout {
			rate += rates.Components[i].Out
		}
	}
	figures := fmt.Sprintf("%3d%%  %s tuples/s", int(100*progress.Share), compact(rate))
	if now.State != runtime.Running {
		figures += "  " + string(now.State)
	} else if progress.Left > 0 {
		figures += fmt.Sprintf("  %s left", (progress.Left + time.Second - 1).Truncate(time.Second))
	}
	// The bar's length must not follow the figures', or it would jitter.
	length := min(max(width-columns(name)-len("  100%  99.9k tuples/s  59m59s left  "), minBar), maxBar)
	full := int(progress.Share * float64(length))
	bar := st.paint(cyan, strings.Repeat("█", full)) + st.paint(dim, strings.Repeat("░", length-full))
	return name + "  " + bar + " " + figures
}

// components returns a header and at most room more lines. When not all fit,
// those with something to note are kept.
func (st *status) components(now runtime.Stats, rates monitor.Rates, width, room int) []string {
	var rows [][]string
	for i, c := range now.Components {
		r := rates.Components[i]
		notes := st.troubles(c.Counts)
		if monitor.Restarting(c, now.State) > 0 {
			notes = append(notes, st.paint(yellow, "restarting"))
		}
		if c.ID == rates.Bottleneck {
			notes = append(notes, st.paint(yellow, "bottleneck"))
		}
		rows = append(rows, []string{
			label(c.ID), forBolt(c, compact(r.In)), compact(r.Out), latency(r.Latency),
			forBolt(c, compact(float64(c.Queued))), compact(float64(c.Pending)), strings.Join(notes, ", "),
		})
	}
	hidden := 0
	if len(rows) > room {
		hidden = len(rows) - room + 1
		for i := len(rows) - 1; i >= 0 && len(rows) >= room; i-- {
			if rows[i][len(rows[i])-1] == "" {
				rows = slices.Delete(rows, i, i+1)
			}
		}
		rows = rows[:room-1]
	}
	header := []string{"", "  in/s", " out/s", "latency", "queued", "pending", ""}
	if width < 60 {
		header = slices.Delete(header, 3, 6)
		for i, row := range rows {
			rows[i] = slices.Delete(row, 3, 6)
		}
	}
	lines := st.table(header, rows)
	if hidden > 0 {
		lines = append(lines, st.paint(dim, fmt.Sprintf("  and %d more", hidden)))
	}
	return lines
}

// troubles names the counters that are 0 in a healthy run.
func (st style) troubles(c runtime.Counts) (notes []string) {
	if c.Failed > 0 {
		notes = append(notes, st.paint(red, fmt.Sprintf("%d failed", c.Failed)))
	}
	if c.DeadLetters > 0 {
		notes = append(notes, st.paint(red, text.Count(c.DeadLetters, "dead letter")))
	}
	if c.Restarts > 0 {
		notes = append(notes, st.paint(red, text.Count(c.Restarts, "restart")))
	}
	return notes
}

// forBolt hides a figure that a spout does not have.
func forBolt(c runtime.ComponentStats, figure string) string {
	if c.IsSpout {
		return "-"
	}
	return figure
}
