package runtime

import (
	"slices"
	"time"
)

func (r *run) stats() Stats {
	r.mu.Lock()
	s := Stats{State: Starting, Elapsed: time.Since(r.began)}
	switch {
	case !r.ended.IsZero():
		s.State, s.Elapsed = Done, r.ended.Sub(r.began)
	case r.draining.Load():
		s.State = Draining
	case isClosed(r.allReady):
		s.State = Running
	}
	r.mu.Unlock()
	for _, n := range r.nodes {
		s.Components = append(s.Components, n.stats())
		for _, e := range n.outputs {
			s.Edges = append(s.Edges, EdgeStats{Input: e.Input, To: e.to.ID, Tuples: n.sentOver(e)})
		}
	}
	return s
}

func (n *node) stats() ComponentStats {
	c := ComponentStats{ID: n.ID, IsSpout: n.IsSpout}
	for _, t := range n.tasks {
		task := t.stats()
		c.add(task.Counts)
		c.Tasks = append(c.Tasks, task)
	}
	n.errorsMu.Lock()
	defer n.errorsMu.Unlock()
	c.Errors = slices.Clone(n.errors)
	return c
}

func (n *node) sentOver(e *edge) (tuples int64) {
	for _, t := range n.tasks {
		t.out.mu.Lock()
		for _, r := range t.out.streams[e.Stream].routes {
			if r.edge == e {
				tuples += r.tuples
			}
		}
		t.out.mu.Unlock()
	}
	return tuples
}
