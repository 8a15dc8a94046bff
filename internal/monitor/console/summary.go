package console

import (
	"fmt"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/stormhost/stormhost/internal/monitor"
	"github.com/stormhost/stormhost/runtime"
)

// summary returns the closing lines of a run, or none if no tuple ever moved.
// It gives no verdict: that is for the error of the run, and the exit status.
func summary(name string, end runtime.Stats, st style) []string {
	rates := monitor.Measure(runtime.Stats{}, end)
	var rows [][]string
	var tuples int64
	for i, c := range end.Components {
		if c.IsSpout {
			tuples += c.Emitted
		}
		notes := st.troubles(c.Counts)
		if c.ID == rates.Bottleneck {
			notes = append(notes, st.paint(yellow, "bottleneck"))
		}
		rows = append(rows, []string{
			label(c.ID), forBolt(c, humanize.Comma(c.Received)), humanize.Comma(c.Emitted), humanize.Comma(c.Acked),
			latency(rates.Components[i].Latency), strings.Join(notes, ", "),
		})
	}
	if tuples == 0 {
		return nil
	}
	noun := "tuples"
	if tuples == 1 {
		noun = "tuple"
	}
	headline := fmt.Sprintf("%s  %s %s in %s (%s/s)", st.paint(bold, label(name)), humanize.Comma(tuples), noun,
		end.Elapsed.Round(time.Millisecond), compact(float64(tuples)/end.Elapsed.Seconds()))
	return append([]string{headline}, st.table([]string{"", "received", "emitted", "acked", "latency", ""}, rows)...)
}
