package testfile

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"path/filepath"
	"slices"

	"github.com/stormhost/stormhost/flux"
	"github.com/stormhost/stormhost/internal/driver"
	"github.com/stormhost/stormhost/internal/text"
	"github.com/stormhost/stormhost/internal/yamlfile"
	"github.com/stormhost/stormhost/topology"
)

// A subject is what a case tests: a node alone, a node of a topology, or a topology.
type subject struct {
	topology *topology.Topology
	node     *topology.Node
}

// Load reads a test file and what it tests, and reports every mistake in it. A
// case that expects nothing is one, unless the file is to be updated.
func Load(ctx context.Context, path string, opts flux.Options, updating bool) (*File, error) {
	source, err := yamlfile.ReadText(path)
	if err != nil {
		return nil, err
	}
	root, err := yamlfile.Parse(path, source, yamlfile.Options{})
	if err != nil {
		return nil, err
	}
	f := &File{Path: path, source: source, Timeout: driver.DefaultTimeout}
	if err := f.decode(root).Err(); err != nil {
		return nil, err
	}
	base, err := f.loadSubject(ctx, opts)
	if err != nil {
		return nil, err
	}
	var ms yamlfile.Mistakes
	for i := range f.Cases {
		c := &f.Cases[i]
		c.index = i
		if !updating && !c.expects() {
			ms.Add(c.Node, "this case expects nothing; add emits, acks, fails, logs or output, or let --update write them")
		}
		if f.resolve(c, base, &ms) {
			c.check(&ms)
		}
	}
	return f, ms.Err()
}

func (f *File) decode(root *yamlfile.Node) (ms yamlfile.Mistakes) {
	switch {
	case root.Kind == yamlfile.Null:
		ms.Add(root, "the file is empty, so it has no case")
		return ms
	case root.Get("spouts") != nil && root.Get("cases") == nil:
		ms.Add(root, "this is a topology; a test file names one in `topology:`, and has `cases:`")
		return ms
	}
	if ms = yamlfile.DecodeAs("a test file", root, f); len(ms) > 0 {
		return ms
	}
	if len(f.Cases) == 0 {
		ms.Add(root.Key("cases"), "the file has no case")
	}
	if count(f.Topology != "", len(f.Bolt) > 0, len(f.Spout) > 0) != 1 {
		ms.Add(root, "a test file needs exactly one of topology, bolt and spout")
	}
	if f.Fields != nil && f.Bolt == nil {
		ms.Add(root.Key("fields"), "fields goes with bolt; a topology declares its own")
	}
	if f.Set != nil && f.Topology == "" {
		ms.Add(root.Key("set"), "set goes with topology")
	}
	if f.Timeout == 0 {
		ms.Add(root.Get("timeout"), "timeout must be more than 0")
	}
	return ms
}

func (c *Case) expects() bool {
	return c.Output != nil || slices.ContainsFunc(c.Steps, func(s Step) bool { return s.expects() })
}

func count(conditions ...bool) int {
	return len(slices.DeleteFunc(conditions, func(met bool) bool { return !met }))
}

func (f *File) loadSubject(ctx context.Context, opts flux.Options) (s subject, err error) {
	dir, key := filepath.Dir(f.Path), "topology"
	if f.Topology != "" {
		path := f.Topology
		if !filepath.IsAbs(path) {
			path = filepath.Join(dir, path)
		}
		opts.Values = merge(f.Set, opts.Values)
		var project *flux.Project
		if project, err = flux.Load(ctx, path, opts); err == nil {
			s.topology = project.Topology
		}
	} else {
		s.node = &topology.Node{IsSpout: len(f.Spout) > 0}
		key = s.node.Kind()
		s.node.Component, err = flux.Command(slices.Concat(f.Bolt, f.Spout), dir, opts)
	}
	f.Config = merge(f.Config, opts.Config)
	if err != nil && !errors.As(err, new(yamlfile.Mistakes)) {
		err = yamlfile.Mistakes{{Pos: f.Node.Get(key).Pos, Message: err.Error()}}
	}
	return s, err
}

// resolve gives a case its subject, with its config, and reports whether it could.
func (f *File) resolve(c *Case, base subject, ms *yamlfile.Mistakes) bool {
	id, at := cmp.Or(c.Component, f.Component), cmp.Or(c.Node.Get("component"), f.Node.Get("component"))
	config := merge(f.Config, c.Config)
	if base.topology == nil {
		if id != "" {
			ms.Add(at, "component names a part of a topology, and this file has none")
		}
		node := *base.node
		node.Config = config
		c.subject.node = &node
		return true
	}
	t := &topology.Topology{Name: base.topology.Name, Config: merge(base.topology.Config, config)}
	var ids []string
	for _, n := range base.topology.Nodes {
		node := *n
		node.Config = merge(n.Config, nil)
		maps.DeleteFunc(node.Config, func(key string, _ any) bool { _, overridden := config[key]; return overridden })
		t.Nodes, ids = append(t.Nodes, &node), append(ids, n.ID)
	}
	if err := t.Validate(); err != nil {
		ms.Add(cmp.Or(c.Node.Get("config"), f.Node.At("config")), "%v", err)
		return false
	}
	if c.subject = (subject{t, t.Node(id)}); id != "" && c.subject.node == nil {
		ms.Add(at, "no spout or bolt named %q%s", id, text.Suggest(id, ids))
		return false
	}
	return true
}

// merge returns a new map, in which over wins.
func merge[V any](under, over map[string]V) map[string]V {
	merged := maps.Collect(maps.All(under))
	maps.Copy(merged, over)
	return merged
}
