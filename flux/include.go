package flux

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"github.com/stormhost/stormhost/internal/yamlfile"
)

// maxFiles is how many files one topology may be made of.
const maxFiles = 100

// A plan is a file with its includes merged in.
type plan struct {
	root     *node
	name     string
	config   map[string]setting
	beans    map[string]bean
	parts    []part
	streams  []stream
	needJava []object
}

// A setting is a config value, and where it stands.
type setting struct {
	value any
	at    *node
}

// A part is a spout or a bolt.
type part struct {
	bolt
	isSpout  bool
	activate mode
}

// read reads a file and its includes. chain holds the files that include it.
func (l *loader) read(path string, chain []string) (*plan, error) {
	l.files = append(l.files, absolute(path))
	root, err := yamlfile.Read(path, yamlfile.Options{YAML11: true, Fill: l.values.fill})
	if err != nil {
		return nil, err
	}
	if root.Get("cases") != nil && root.Get("spouts") == nil {
		return nil, yamlfile.Mistakes{{Pos: root.Key("cases").Pos, Message: "this is a test file, not a topology; run it with stormhost test"}}
	}
	tolerate(root, &l.warnings)
	var f file
	l.decode("a topology file", root, &f)
	p := l.newPlan(root, &f)
	chain = append(slices.Clip(chain), path)
	for _, in := range f.Includes {
		if included := l.include(path, in, chain); included != nil {
			l.merge(p, included, in.Override)
		} else {
			l.incomplete = true
		}
	}
	return p, nil
}

func (l *loader) newPlan(root *node, f *file) *plan {
	p := &plan{root: root, name: f.Name, config: map[string]setting{}, beans: map[string]bean{}}
	for key, value := range f.Config {
		p.config[key] = setting{value, root.Get("config")}
	}
	for _, b := range f.Components {
		p.beans[b.ID] = b
	}
	for _, hook := range f.WorkerHooks {
		p.needJava = append(p.needJava, hook.object)
	}
	if f.TopologySource != nil {
		p.needJava = append(p.needJava, f.TopologySource.object)
	}
	// An entry that is not a map has no node, and is already a mistake.
	p.needJava = slices.DeleteFunc(p.needJava, func(o object) bool { return o.Node == nil })
	p.streams = slices.DeleteFunc(f.Streams, func(s stream) bool { return s.Node == nil })
	for _, s := range f.Spouts {
		l.addPart(p, part{component: s.component, isSpout: true, activate: s.Activate})
	}
	for _, b := range f.Bolts {
		l.addPart(p, part{bolt: b})
	}
	return p
}

// addPart lets a repeated id replace the earlier one only as Flux has it, between
// Java classes. Any other repeat is left for the topology to reject.
func (l *loader) addPart(p *plan, c part) {
	if c.Node == nil || len(p.parts) > maxParts {
		return
	}
	if i := p.find(c); i >= 0 && c.ClassName != "" && p.parts[i].ClassName != "" {
		l.warnings.Add(c.Node.At("id"), "this replaces the %q on line %d", c.ID, p.parts[i].Node.Line)
		p.parts[i] = c
		return
	}
	p.parts = append(p.parts, c)
}

func (p *plan) find(c part) int {
	return slices.IndexFunc(p.parts, func(other part) bool { return other.ID == c.ID && other.isSpout == c.isSpout })
}

func (l *loader) include(from string, in include, chain []string) *plan {
	if in.File == "" || in.Node.At("file").Unfilled != nil {
		return nil
	}
	at := in.Node.At("file")
	dir := filepath.Dir(from)
	places := []string{under(dir, in.File), in.File}
	if in.Resource {
		name := strings.TrimPrefix(in.File, "/")
		places = []string{filepath.Join(dir, name), filepath.Join(dir, mavenResources, name), filepath.Join(mavenResources, name)}
	}
	found := slices.IndexFunc(places, exists)
	if found < 0 {
		l.mistakes.Add(at, "there is no file %s", strings.Join(slices.Compact(places), " or "))
		return nil
	}
	if slices.ContainsFunc(chain, func(outer string) bool { return sameFile(outer, places[found]) }) {
		l.mistakes.Add(at, "%s includes itself", places[found])
		return nil
	}
	if len(l.files) >= maxFiles {
		l.mistakes.Add(at, "the topology is made of more than %d files", maxFiles)
		return nil
	}
	included, err := l.read(places[found], chain)
	if ms, ok := errors.AsType[yamlfile.Mistakes](err); ok {
		l.mistakes = append(l.mistakes, ms...)
	} else if err != nil {
		l.mistakes.Add(at, "%v", err)
	}
	return included
}

// merge takes in an included file, which wins where both have something only if
// it overrides. Streams always add up.
func (l *loader) merge(p, in *plan, override bool) {
	if p.name == "" || (override && in.name != "") {
		p.name = in.name
	}
	for key, loser := range mergeMap(p.config, in.config, override) {
		l.forgive(loser.at.Get(key), new(any))
	}
	mergeMap(p.beans, in.beans, override)
	own := &plan{parts: p.parts}
	for _, c := range in.parts {
		switch i := own.find(c); {
		case i < 0 && len(p.parts) <= maxParts:
			p.parts = append(p.parts, c)
		case i >= 0 && override:
			l.forgivePart(p.parts[i])
			p.parts[i] = c
		case i >= 0:
			l.forgivePart(c)
		}
	}
	// Of two subscriptions to one stream the later counts, so the winner's go last.
	if override {
		p.streams = append(p.streams, in.streams...)
	} else {
		p.streams = append(in.streams, p.streams...)
	}
	p.needJava = append(p.needJava, in.needJava...)
}

func (l *loader) forgivePart(c part) {
	if c.isSpout {
		l.forgive(c.Node, new(spout))
	} else {
		l.forgive(c.Node, new(bolt))
	}
}

// mergeMap returns the values that lost.
func mergeMap[V any](into, from map[string]V, override bool) map[string]V {
	losers := map[string]V{}
	for key, value := range from {
		switch own, taken := into[key]; {
		case !taken:
			into[key] = value
		case override:
			into[key], losers[key] = value, own
		default:
			losers[key] = value
		}
	}
	return losers
}
