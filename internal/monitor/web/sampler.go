package web

import (
	"net/http"
	"slices"
	"strconv"
	"sync"
	"time"

	jsoniter "github.com/json-iterator/go"

	"github.com/stormhost/stormhost/internal/monitor"
	"github.com/stormhost/stormhost/internal/monitor/usage"
	"github.com/stormhost/stormhost/runtime"
	"github.com/stormhost/stormhost/topology"
)

const (
	samplePeriod = time.Second
	keptSamples  = 300
)

// A sampler keeps the recent past of a run for the charts, and serves the page's data.
type sampler struct {
	topology *topology.Topology
	stats    func() runtime.Stats
	id       string // tells this run from an earlier one on the same port
	stop     func()

	mu      sync.Mutex
	last    runtime.Stats
	earlier runtime.Stats // some seconds before last
	window  monitor.Window
	history []sample
	// Children are looked at only while a page is open.
	used   map[int]usage.Usage
	usedAt time.Time
	cores  map[int]float64
}

// A sample is one point of every component's charts.
type sample struct {
	Seconds float64 `json:"seconds"`
	Points  []point `json:"points"`
}

type point struct {
	In      float64 `json:"in"`
	Out     float64 `json:"out"`
	Latency float64 `json:"latency"` // seconds
	Queued  int64   `json:"queued"`
	Pending int64   `json:"pending"`
}

func newPoint(c runtime.ComponentStats, r monitor.ComponentRates) point {
	return point{In: r.In, Out: r.Out, Latency: r.Latency.Seconds(), Queued: c.Queued, Pending: c.Pending}
}

func startSampler(t *topology.Topology, stats func() runtime.Stats) *sampler {
	s := &sampler{
		topology: t, stats: stats,
		id:     strconv.FormatInt(time.Now().UnixNano(), 36),
		window: monitor.Window{Span: monitor.Recent},
	}
	quit := make(chan struct{})
	var running sync.WaitGroup
	running.Go(func() {
		ticker := time.NewTicker(samplePeriod)
		defer ticker.Stop()
		for {
			select {
			case <-quit:
				return
			case <-ticker.C:
				s.record(stats())
			}
		}
	})
	s.stop = sync.OnceFunc(func() {
		close(quit)
		running.Wait()
	})
	return s
}

func (s *sampler) record(now runtime.Stats) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.last.State == runtime.Done || len(now.Components) == 0 {
		return
	}
	next := sample{Seconds: now.Elapsed.Seconds()}
	for i, r := range monitor.Measure(s.last, now).Components {
		next.Points = append(next.Points, newPoint(now.Components[i], r))
	}
	// Samples already handed to a request are never written to.
	s.history = append(s.history[max(len(s.history)-keptSamples+1, 0):], next)
	s.last, s.earlier = now, s.window.Add(now)
}

// ServeHTTP sends the present view, with the samples after the query's "since".
func (s *sampler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	since, _ := strconv.ParseFloat(r.FormValue("since"), 64) // without it, all of them
	now := s.stats()

	s.mu.Lock()
	s.measureChildren(now)
	before, history, used, cores := s.earlier, s.history, s.used, s.cores
	s.mu.Unlock()

	if now.State == runtime.Done {
		before = runtime.Stats{}
	}
	v := newView(s.topology, before, now, used, cores)
	v.Run, v.History = s.id, []sample{}
	if first := slices.IndexFunc(history, func(h sample) bool { return h.Seconds > since }); first >= 0 {
		v.History = history[first:]
	}
	w.Header().Set("Content-Type", "application/json")
	_ = jsoniter.ConfigCompatibleWithStandardLibrary.NewEncoder(w).Encode(v) // the browser has gone
}

// measureChildren does its work at most twice a second, however many pages ask.
func (s *sampler) measureChildren(now runtime.Stats) {
	passed := time.Since(s.usedAt)
	if passed < samplePeriod/2 {
		return
	}
	used, cores := usage.Read(pids(now)), map[int]float64{}
	for pid, u := range used {
		if old, ok := s.used[pid]; ok && passed < 10*samplePeriod {
			cores[pid] = max(u.CPU-old.CPU, 0).Seconds() / passed.Seconds()
		}
	}
	s.used, s.cores, s.usedAt = used, cores, time.Now()
}
