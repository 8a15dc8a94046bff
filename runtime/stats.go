package runtime

import (
	"time"

	"github.com/stormhost/stormhost/topology"
)

// Stats is a snapshot of a run. Counters only grow, so two snapshots give rates.
type Stats struct {
	State      State
	Elapsed    time.Duration
	Components []ComponentStats // in the topology's order
	Edges      []EdgeStats
}

// A State is the stage that a run has reached.
type State string

// The states, in order.
const (
	Starting State = "starting" // not every task is ready yet
	Running  State = "running"
	Draining State = "draining" // the spouts have ended or were asked to
	Done     State = "done"
)

// Counts are the counters of a task, or their sums over a component. For a spout,
// Acked and Failed count trees. Ticks are not counted.
type Counts struct {
	Received    int64 // tuples handed to a bolt, each once however often it was redelivered
	Emitted     int64
	Acked       int64
	Failed      int64
	Restarts    int64
	Redelivered int64 // tuples handed to a bolt again after a crash
	Replayed    int64 // tuples that the host emitted again for a spout
	DeadLetters int64

	Queued  int64 // tuples that wait for a bolt now
	Pending int64 // a bolt's unfinished tuples, or a spout's open trees, now

	// Latency is the total over Samples tuples: from handing one to a bolt until
	// it is finished, or from a spout's emit until its tree is.
	Latency time.Duration
	Samples int64
	// Busy is how long a bolt had unread input, and Blocked how much of its time a
	// task waited for its receivers. A bottleneck is busy and not blocked.
	Busy, Blocked time.Duration
}

// ComponentStats describes one spout or bolt.
type ComponentStats struct {
	ID      string
	IsSpout bool
	Counts
	Tasks  []TaskStats
	Errors []ErrorReport // the last few, oldest first
}

// TaskStats describes one task.
type TaskStats struct {
	ID  int
	Pid int  // 0 unless a child is running
	Up  bool // false while it starts or restarts, and once it has ended
	Counts
	Metrics map[string]Metric
}

// A Metric sums up the values that a task reported under one name. The protocol
// does not say whether it is a counter or a gauge, so both readings are kept.
type Metric struct{ Sum, Last float64 }

// An ErrorReport is a crash, or an error that a component reported.
type ErrorReport struct {
	Time time.Time
	Task int
	Text string // written by the component; escape it before showing it
}

// EdgeStats counts the tuples that were delivered over one subscription.
type EdgeStats struct {
	topology.Input
	To     string
	Tuples int64
}

func (c *Counts) add(d Counts) {
	c.Received += d.Received
	c.Emitted += d.Emitted
	c.Acked += d.Acked
	c.Failed += d.Failed
	c.Restarts += d.Restarts
	c.Redelivered += d.Redelivered
	c.Replayed += d.Replayed
	c.DeadLetters += d.DeadLetters
	c.Queued += d.Queued
	c.Pending += d.Pending
	c.Latency += d.Latency
	c.Samples += d.Samples
	c.Busy += d.Busy
	c.Blocked += d.Blocked
}
