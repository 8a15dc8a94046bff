package testfile

import (
	"context"
	"slices"

	"github.com/stormhost/stormhost/internal/driver"
	"github.com/stormhost/stormhost/internal/rig"
	"github.com/stormhost/stormhost/topology"
)

// A worker runs one case after another.
type worker struct {
	file   *File
	ctx    context.Context
	update bool
	kept   map[string]*rig.Component // stateless bolts, by id
	ended  map[string]bool           // the bolts that have come through a case's end
}

func (w *worker) start(c *Case) (rig.Rig, error) {
	t, node := c.subject.topology, c.subject.node
	if node == nil {
		return rig.StartWhole(w.ctx, t, w.file.Timeout)
	}
	if kept := w.kept[node.ID]; kept != nil && w.shares(c) {
		delete(w.kept, node.ID)
		return kept, nil
	}
	opts := driver.Options{Spout: node.IsSpout, Timeout: w.file.Timeout}
	if t == nil {
		opts.Config, opts.Inputs = node.Config, []driver.Source{{Fields: w.file.Fields}}
	} else {
		infos, err := t.Layout()
		if err != nil {
			return nil, err
		}
		opts.Info = infos[slices.IndexFunc(infos, func(i *topology.Info) bool { return i.ComponentID == node.ID })]
	}
	return rig.Start(w.ctx, node.Component, opts)
}

// StartsManyChildren reports whether `stateless` would spare the file many starts.
func (f *File) StartsManyChildren() bool {
	const many = 20
	starts := 0
	for i := range f.Cases {
		if c := &f.Cases[i]; c.canShare() && !f.Stateless && !c.subject.node.Stateless {
			starts++
		}
	}
	return starts >= many
}

func (c *Case) canShare() bool {
	closes := c.Output != nil || slices.ContainsFunc(c.Steps, func(s Step) bool { return s.Close })
	return c.subject.kind() == "bolt" && c.Config == nil && c.expects() && !closes
}

// shares reports whether a case can use a child that others use too.
func (w *worker) shares(c *Case) bool {
	return c.canShare() && (w.file.Stateless || c.subject.node.Stateless)
}

// end ends a case, or keeps its rig for the next. A bolt is kept only once it has
// been seen to end well, or sharing would hide a fault in its cleanup.
func (w *worker) end(t *trial, r rig.Rig) {
	if t.Failure == "" && w.keep(t.Case, r) {
		return
	}
	if t.close(r); t.Failure == "" && w.shares(t.Case) {
		w.ended[t.Case.subject.node.ID] = true
	}
}

func (w *worker) keep(c *Case, r rig.Rig) bool {
	bolt, ok := r.(*rig.Component)
	if !ok || !w.shares(c) || !w.ended[c.subject.node.ID] || !bolt.Reset() {
		return false
	}
	w.kept[c.subject.node.ID] = bolt
	return true
}

func (w *worker) release() {
	for _, bolt := range w.kept {
		bolt.Kill()
	}
}
