package flux

import (
	"cmp"
	"errors"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/stormhost/stormhost/builtin"
	"github.com/stormhost/stormhost/internal/yamlfile"
	"github.com/stormhost/stormhost/topology"
)

// The limits on a topology, with its includes.
const (
	maxParts   = 1_000
	maxStreams = 10_000
)

// A loader builds the topology of one file. It goes on past a mistake, so
// as to find the rest, but keeps quiet about what follows from one.
type loader struct {
	opts   Options
	path   string
	values *values
	finder *finder
	kinds  []builtin.Kind

	files      []string // read so far
	incomplete bool     // an include could not be read
	evaluating []string // the ids of the refs being followed
	references int      // followed so far
	batching   []string // the ids of the bolts that work only on ticks
	plan       *plan
	topology   *topology.Topology
	built      map[*topology.Node]*built

	mistakes, warnings yamlfile.Mistakes
	notes              []string // warnings that have no place
}

// built ties a node of the topology to the file.
type built struct {
	part
	node    *topology.Node
	inputs  []stream         // in step with node.Inputs
	places  map[string]*node // where config keys stand that are not under config
	options builtin.Options  // until its outputs are known
	broken  bool             // its outputs are unknown, because of a mistake
}

func loadYAML(path string, opts Options) (*Project, error) {
	if opts.Environment != "" {
		return nil, errors.New("only a streamparse project has environments, and " + path + " is a topology file")
	}
	l, err := newLoader(path, filepath.Dir(path), opts)
	if err != nil {
		return nil, err
	}
	if l.plan, err = l.read(path, nil); err != nil {
		return nil, err
	}
	l.build()
	return l.project()
}

func newLoader(path, dir string, opts Options) (l *loader, err error) {
	l = &loader{opts: opts, path: path, kinds: allKinds(opts.Kinds), built: map[*topology.Node]*built{}}
	if l.values, err = newValues(opts); err == nil {
		l.finder, err = newFinder(dir, opts)
	}
	return l, err
}

func (l *loader) project() (*Project, error) {
	if err := l.mistakes.Err(); err != nil {
		return nil, err
	}
	p := &Project{Topology: l.topology, Dir: absolute(l.finder.root), Files: l.files, Warnings: append(l.notes, l.values.unused()...)}
	if l.opts.Filter != "" {
		p.Files = append(p.Files, absolute(l.opts.Filter))
	}
	if warnings := l.warnings.Err(); warnings != nil {
		p.Warnings = append(p.Warnings, strings.Split(warnings.Error(), "\n")...)
	}
	return p, nil
}

func allKinds(extra []builtin.Kind) []builtin.Kind { return slices.Concat(builtin.Kinds(), extra) }

// decode reports whether n fitted the target.
func (l *loader) decode(name string, n *node, target any) bool {
	ms := yamlfile.DecodeAs(name, n, target)
	l.mistakes = append(l.mistakes, ms...)
	return len(ms) == 0
}

// forgive takes back the mistakes of decoding n, which something has replaced. An
// alias may have led to the same ones elsewhere, so each is taken back only once.
func (l *loader) forgive(n *node, target any) {
	times := map[yamlfile.Mistake]int{}
	for _, m := range yamlfile.Decode(n, target) {
		times[m]++
	}
	if len(times) > 0 {
		l.mistakes = slices.DeleteFunc(l.mistakes, func(m yamlfile.Mistake) bool {
			times[m]--
			return times[m] >= 0
		})
	}
}

func (l *loader) build() {
	p := l.plan
	if len(p.parts) > maxParts || len(p.streams) > maxStreams {
		l.mistakes.Add(p.root, "a topology may have at most %d spouts and bolts, and %d streams", maxParts, maxStreams)
		return
	}
	l.topology = topology.New(cmp.Or(l.opts.Name, p.name, defaultName(l.path)))
	for key, s := range p.config {
		if _, overridden := l.opts.Config[key]; overridden {
			l.forgive(s.at.Get(key), new(any))
		}
		l.topology.Config[key] = s.value
	}
	maps.Copy(l.topology.Config, l.opts.Config)
	for _, o := range p.needJava {
		l.mistakes.Add(o.Node.At("className"), "the Java class %s needs a JVM; %s", o.ClassName, portingAdvice)
	}
	for _, c := range l.connected(p.parts) {
		l.addComponent(c)
	}
	for _, s := range p.streams {
		l.addStream(s)
	}
	for _, n := range l.topology.Nodes {
		l.declareOutputs(l.built[n])
	}
	l.refuseFeedback()
	l.warnOfNearKeys()
	l.validate()
}

// defaultName is the file's name, or its folder's for topology.yaml, in the
// characters that Storm allows.
func defaultName(path string) string {
	name := strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))
	if name == "topology" {
		name = filepath.Base(filepath.Dir(absolute(path)))
	}
	return strings.NewReplacer(".", "-", ":", "-", `\`, "-", "/", "-").Replace(name)
}

// connected warns of bolts that no stream leads to. It drops those that Flux
// would, so that tasks get the numbers that they have on Storm.
func (l *loader) connected(parts []part) (kept []part) {
	receives, sends := map[string]bool{}, map[string]bool{}
	for _, s := range l.plan.streams {
		receives[s.To], sends[s.From] = true, true
	}
	for _, c := range parts {
		switch {
		case c.isSpout || receives[c.ID]:
		case c.ClassName != "" && !sends[c.ID]:
			l.warnings.Add(c.Node.At("id"), "no stream leads to the bolt %q, so it is left out, as Flux leaves it", c.ID)
			continue
		default:
			l.warnings.Add(c.Node.At("id"), "no stream leads to the bolt %q", c.ID)
		}
		kept = append(kept, c)
	}
	return kept
}
