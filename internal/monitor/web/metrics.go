package web

import (
	"net/http"
	"strconv"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/stormhost/stormhost/internal/monitor/usage"
	"github.com/stormhost/stormhost/internal/text"
	"github.com/stormhost/stormhost/runtime"
)

const counter, gauge = prometheus.CounterValue, prometheus.GaugeValue

func metricsHandler(topologyName string, stats func() runtime.Stats) http.Handler {
	registry := prometheus.NewRegistry()
	registry.MustRegister(
		collector{topologyName, stats},
		collectors.NewGoCollector(),
		collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}),
	)
	// One series that is refused must not hide the others.
	return promhttp.HandlerFor(registry, promhttp.HandlerOpts{ErrorHandling: promhttp.ContinueOnError})
}

// collector reads a snapshot at each scrape, and costs nothing in between.
type collector struct {
	topology string
	stats    func() runtime.Stats
}

// Describe sends nothing, which lets the set of series change as children come and go.
func (collector) Describe(chan<- *prometheus.Desc) {}

func (c collector) Collect(out chan<- prometheus.Metric) {
	now := c.stats()
	run := scrape{out: out, descs: map[string]*prometheus.Desc{}}.with("topology", c.topology)
	run.send(gauge, "run_seconds", "How long the run has lasted.", now.Elapsed.Seconds())
	for _, state := range []runtime.State{runtime.Starting, runtime.Running, runtime.Draining, runtime.Done} {
		run.with("state", string(state)).send(gauge, "state", "1 for the stage that the run is in.", oneIf(now.State == state))
	}
	for _, e := range now.Edges {
		run.with("from", e.From).with("stream", e.Stream).with("to", e.To).
			send(counter, "stream_tuples_total", "Tuples delivered over a subscription.", float64(e.Tuples))
	}
	used := usage.Read(pids(now))
	for _, component := range now.Components {
		for _, task := range component.Tasks {
			s := run.with("component", component.ID).with("task", strconv.Itoa(task.ID))
			s.sendTask(task)
			if u, ok := used[task.Pid]; ok {
				s.send(counter, "child_cpu_seconds_total", "CPU time of the present child and its process group.", u.CPU.Seconds())
				s.send(gauge, "child_resident_memory_bytes", "Memory of the child and its process group.", float64(u.Memory))
			}
		}
	}
}

func (s scrape) sendTask(t runtime.TaskStats) {
	s.send(gauge, "task_up", "1 while the task is ready for tuples.", oneIf(t.Up))
	s.send(counter, "tuples_received_total", "Tuples handed to a bolt.", float64(t.Received))
	s.send(counter, "tuples_emitted_total", "Tuples emitted.", float64(t.Emitted))
	s.send(counter, "tuples_acked_total", "Tuples that a bolt acked, or a spout's trees that were completed.", float64(t.Acked))
	s.send(counter, "tuples_failed_total", "Tuples that failed at a bolt, or a spout's trees that failed.", float64(t.Failed))
	s.send(counter, "tuples_redelivered_total", "Tuples handed to a bolt again after a crash.", float64(t.Redelivered))
	s.send(counter, "tuples_replayed_total", "Tuples that the host emitted again for a spout.", float64(t.Replayed))
	s.send(counter, "dead_letters_total", "Tuples that the host gave up on.", float64(t.DeadLetters))
	s.send(counter, "restarts_total", "Restarts after a crash or a hang.", float64(t.Restarts))
	s.send(gauge, "tuples_queued", "Tuples that wait for a bolt.", float64(t.Queued))
	s.send(gauge, "tuples_pending", "A bolt's unfinished tuples, or a spout's open trees.", float64(t.Pending))
	s.send(counter, "busy_seconds_total", "Time that a bolt had unread input.", t.Busy.Seconds())
	s.send(counter, "blocked_seconds_total", "Time that the task waited for its receivers.", t.Blocked.Seconds())

	latency := s.desc("latency_seconds", "Time to finish a tuple at a bolt, or a spout's tree; sampled.")
	s.out <- prometheus.MustNewConstSummary(latency, uint64(t.Samples), t.Latency.Seconds(), nil, s.values...)

	// A name is a label here, so no child can forge or break one of the host's series.
	for name, m := range t.Metrics {
		named := s.with("name", name)
		named.send(counter, "component_metric_total", "The sum of the values that a task reported under a name.", m.Sum)
		named.send(gauge, "component_metric_last", "The last value that a task reported under a name.", m.Last)
	}
}

// A scrape sends series that share some labels.
type scrape struct {
	out            chan<- prometheus.Metric
	descs          map[string]*prometheus.Desc
	labels, values []string
}

// with adds a label. Escaping makes its value the valid UTF-8 that Prometheus demands.
func (s scrape) with(label, value string) scrape {
	n := len(s.labels)
	s.labels, s.values = append(s.labels[:n:n], label), append(s.values[:n:n], text.EscapeLine(value))
	return s
}

func (s scrape) desc(name, help string) *prometheus.Desc {
	if s.descs[name] == nil {
		s.descs[name] = prometheus.NewDesc("stormhost_"+name, help, s.labels, nil)
	}
	return s.descs[name]
}

func (s scrape) send(kind prometheus.ValueType, name, help string, value float64) {
	s.out <- prometheus.MustNewConstMetric(s.desc(name, help), kind, value, s.values...)
}

func oneIf(condition bool) float64 {
	if condition {
		return 1
	}
	return 0
}

// pids lists the running children.
func pids(s runtime.Stats) (all []int) {
	for _, c := range s.Components {
		for _, task := range c.Tasks {
			if task.Pid != 0 {
				all = append(all, task.Pid)
			}
		}
	}
	return all
}
