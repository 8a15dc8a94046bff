package runtime

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/stormhost/stormhost/internal/text"
	"github.com/stormhost/stormhost/topology"
)

const (
	keptErrors = 5        // per component
	errorBytes = 16 << 10 // kept of each
	maxMetrics = 1000     // names per task
	shownBytes = 300      // of a tuple in a message
)

// A role is what spouts and bolts each do in their own way.
type role interface {
	topology.Task
	// crashed settles what the component left, says in c what comes next, and
	// reports whether the task has got any further since its last crash.
	crashed(c *topology.Crash) (progress bool)
	// ended settles what is left once the component has returned for good: with
	// nil, or with a crash in its cleanup.
	ended(cleanup *topology.Crash) error
	// sweep lets time pass, and reports whether the component owes a sign of life.
	sweep(elapsed time.Duration) (busy bool)
	counts() Counts
}

// A task is the part that spouts and bolts have in common.
type task struct {
	run     *run
	node    *node
	info    *topology.Info
	role    role
	limits  limits
	verbose bool // log each tuple
	out     outbox

	life            atomic.Pointer[life] // nil between a crash and the restart, and at the end
	alive           atomic.Bool          // since the last sweep
	paused, blocked atomic.Int32
	wasReady        atomic.Bool
	done            chan struct{}

	restarts, deadLetters, blockedFor atomic.Int64

	metricsMu sync.Mutex
	metrics   map[string]Metric
}

func (r *run) addTask(n *node, info *topology.Info) {
	t := &task{run: r, node: n, info: info, limits: r.host.limits(info.Conf), done: make(chan struct{})}
	t.verbose = info.Conf.Bool(topology.KeyDebug, false) || slices.Contains(r.host.Tap, n.ID)
	info.Log = r.log.With("component", n.ID, "task", info.TaskID)
	info.Stdout, info.Stopping = r.stdout, r.stopping
	info.Trace = slices.Contains(r.host.Trace, n.ID)
	info.Grace = r.grace
	if n.IsSpout {
		s := newSpout(t)
		t.role, r.spouts = s, append(r.spouts, s)
	} else {
		b := newBolt(t)
		t.role, r.bolts, n.bolts = b, append(r.bolts, b), append(n.bolts, b)
	}
	r.tasks, n.tasks, n.taskIDs = append(r.tasks, t), append(n.tasks, t), append(n.taskIDs, info.TaskID)
}

func (t *task) String() string { return fmt.Sprintf("%s (task %d)", t.node, t.info.TaskID) }

func (t *task) source(stream string) *topology.Source {
	stream = cmp.Or(stream, topology.DefaultStream)
	return &topology.Source{Component: t.node.ID, Stream: stream, Task: t.info.TaskID, Fields: t.node.Streams[stream]}
}

// traits returns nil unless the component is running and ready.
func (t *task) traits() *topology.Traits {
	if l := t.life.Load(); l != nil {
		return l.traits.Load()
	}
	return nil
}

func (t *task) isDone() bool { return isClosed(t.done) }

func isClosed(c <-chan struct{}) bool {
	select {
	case <-c:
		return true
	default:
		return false
	}
}

func (t *task) Info() *topology.Info { return t.info }

func (t *task) Ready(traits topology.Traits) {
	if l := t.life.Load(); l != nil {
		l.traits.Store(&traits)
	}
	if !t.wasReady.Swap(true) {
		t.run.taskReady(t)
	}
}

func (t *task) Alive() {
	if !t.alive.Load() {
		t.alive.Store(true)
	}
}

func (t *task) Pause() func() {
	t.paused.Add(1)
	return func() { t.paused.Add(-1) }
}

func (t *task) Error(message string) {
	n := t.node
	n.errorsMu.Lock()
	defer n.errorsMu.Unlock()
	report := ErrorReport{Time: time.Now(), Task: t.info.TaskID, Text: text.Clip(message, errorBytes)}
	n.errors = append(n.errors[max(0, len(n.errors)-keptErrors+1):], report)
}

func (t *task) Fault(kind, message string) error {
	if t.run.host.Strict {
		err := &FaultError{Component: t.node.ID, Task: t.info.TaskID, Kind: kind, Message: t.String() + " " + message}
		t.run.abort(err)
		return err
	}
	if t.firstOf(kind) {
		t.run.log.Warn(fmt.Sprintf("%s %s (Storm would die of this; it is said only once)", t, message))
	}
	return nil
}

// firstOf reports whether the component has not yet had a warning of this kind.
func (t *task) firstOf(kind string) bool {
	if _, had := t.node.warned.Load(kind); had {
		return false
	}
	_, had := t.node.warned.LoadOrStore(kind, true)
	return !had
}

func (t *task) Metric(name string, value float64) {
	t.metricsMu.Lock()
	m, known := t.metrics[name]
	fits := known || len(t.metrics) < maxMetrics
	if t.metrics == nil {
		t.metrics = map[string]Metric{}
	}
	if fits {
		t.metrics[name] = Metric{Sum: m.Sum + value, Last: value}
	}
	t.metricsMu.Unlock()
	if !fits && t.firstOf("metrics") {
		t.run.log.Warn(fmt.Sprintf("%s reports more than %d metrics; further names are ignored", t, maxMetrics))
	}
}

func (t *task) stats() TaskStats {
	s := TaskStats{ID: t.info.TaskID, Counts: t.role.counts()}
	s.Restarts, s.DeadLetters, s.Blocked = t.restarts.Load(), t.deadLetters.Load(), time.Duration(t.blockedFor.Load())
	if traits := t.traits(); traits != nil {
		s.Up, s.Pid = true, traits.Pid
	}
	t.metricsMu.Lock()
	defer t.metricsMu.Unlock()
	s.Metrics = maps.Clone(t.metrics)
	return s
}

// show logs a tuple, for topology.debug and Host.Tap.
func (t *task) show(what string, d delivery) {
	t.info.Log.Info(what + " " + describe(d))
}

func describe(d delivery) string {
	shown := text.Clip(string(d.values), shownBytes)
	return fmt.Sprintf("%s from %q, stream %q", shown, d.source.Component, d.source.Stream)
}

// noBolt and noSpout stand in for the half of [topology.Task] that does not apply.
type (
	noBolt  struct{}
	noSpout struct{}
)

func (noBolt) Receive(context.Context, []topology.Tuple) ([]topology.Tuple, error) {
	return nil, topology.ErrWrongKind
}
func (noBolt) Ack(topology.TupleID) error         { return topology.ErrWrongKind }
func (noBolt) Fail(topology.TupleID, error) error { return topology.ErrWrongKind }
func (noBolt) Passed(topology.TupleID, bool)      {}
func (noBolt) Backlog() (unread, held int)        { return 0, 0 }
func (noSpout) Turn(context.Context) (topology.Turn, error) {
	return topology.Turn{}, topology.ErrWrongKind
}
func (noSpout) Finish(error) {}
