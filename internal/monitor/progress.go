package monitor

import (
	"time"

	"github.com/stormhost/stormhost/runtime"
	"github.com/stormhost/stormhost/topology"
)

// Progress says how far the spouts are through a finite input.
type Progress struct {
	Share float64       // from 0 to 1
	Left  time.Duration // at the present pace; 0 if that is unknown
}

// MeasureProgress compares two snapshots, as [Measure] does. It returns false
// unless every spout has said how much input it has.
func MeasureProgress(before, now runtime.Stats) (Progress, bool) {
	share, finite := shareDone(now)
	if !finite {
		return Progress{}, false
	}
	p := Progress{Share: share}
	if earlier, _ := shareDone(before); share > earlier {
		left := float64(now.Elapsed-before.Elapsed) * (1 - share) / (share - earlier)
		if left < float64(365*24*time.Hour) {
			p.Left = time.Duration(left)
		}
	}
	return p, true
}

// shareDone averages over the spouts, since each may count in a unit of its own.
func shareDone(s runtime.Stats) (share float64, finite bool) {
	spouts := 0
	for _, c := range s.Components {
		if !c.IsSpout {
			continue
		}
		var done, total float64
		told := false
		for _, task := range c.Tasks {
			size, ok := task.Metrics[topology.MetricProgressTotal]
			told = told || ok
			total += size.Last
			done += task.Metrics[topology.MetricProgressDone].Last
		}
		if !told {
			return 0, false
		}
		spouts++
		// A child can report anything, NaN too, which fails both comparisons.
		if done >= total {
			share++
		} else if part := done / total; part > 0 {
			share += min(part, 1)
		}
	}
	if spouts == 0 {
		return 0, false
	}
	return share / float64(spouts), true
}
