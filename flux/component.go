package flux

import (
	"cmp"
	"errors"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/stormhost/stormhost/builtin"
	"github.com/stormhost/stormhost/internal/text"
	"github.com/stormhost/stormhost/internal/yamlfile"
	"github.com/stormhost/stormhost/shell"
	"github.com/stormhost/stormhost/topology"
)

// The keys that say what a component runs, and the keys that need one of them.
var (
	forms       = []string{"command", "builtin", "className"}
	commandKeys = []string{"env", "dir", "activate", "heartbeats"}
	classKeys   = []string{"constructorArgs", "factory", "factoryArgs", "properties", "configMethods"}
)

func (l *loader) addComponent(c part) {
	n := &topology.Node{
		ID: c.ID, IsSpout: c.isSpout, Parallelism: c.Parallelism, Acks: c.Acks, Stateless: c.Stateless,
		Streams: map[string][]string{}, Config: topology.Config{},
	}
	b := &built{part: c, node: n, places: map[string]*node{}, broken: c.has("outputs") && c.Outputs == nil}
	l.topology.Nodes, l.built[n] = append(l.topology.Nodes, n), b
	b.addFluxSettings()

	switch given := slices.DeleteFunc(slices.Clone(forms), func(key string) bool { return !c.has(key) }); {
	case len(given) == 0:
		if !c.hasMisspelt(forms) {
			l.mistakes.Add(c.Node, "%s %q has nothing to run; give it a command or a builtin", n.Kind(), c.ID)
		}
	case len(given) > 1:
		l.mistakes.Add(c.Node.Key(given[1]), "%s %q has both %s and %s; keep one", n.Kind(), c.ID, given[0], given[1])
	case given[0] == "command":
		l.runCommand(b, c.Command)
	case given[0] == "builtin" && c.Builtin != "":
		l.runBuiltin(b, c.Builtin, c.Node.At("builtin"), c.With)
	case c.ClassName != "":
		l.runClass(b)
	}
	maps.Copy(n.Streams, c.Outputs)
	maps.Copy(n.Config, c.Config)
	if n.Component == nil {
		b.broken = b.broken || c.Outputs == nil
		return
	}
	_, isCommand := n.Component.(*shell.Cmd)
	l.onlyFor("a command", isCommand, c, commandKeys...)
	l.onlyFor("a builtin", c.has("builtin"), c, "with")
	l.onlyFor("a className", c.has("className"), c, classKeys...)
}

func (c part) has(key string) bool { return !c.Node.Get(key).IsEmpty() }

// hasMisspelt reports whether an unknown key was meant to be one of these.
func (c part) hasMisspelt(keys []string) bool {
	return slices.ContainsFunc(c.Node.Keys, func(key *node) bool {
		return !slices.Contains(keys, key.Text) && text.Suggest(key.Text, keys) != ""
	})
}

// folder is that of the file that defines the component.
func (c part) folder() string { return filepath.Dir(c.Node.File) }

func (l *loader) onlyFor(what string, isThat bool, c part, keys ...string) {
	for _, key := range keys {
		if !isThat && c.has(key) {
			l.mistakes.Add(c.Node.Key(key), "%q is only for %s", key, what)
		}
	}
}

// addFluxSettings puts Flux's own keys where Storm keeps them. -1 means unset.
func (b *built) addFluxSettings() {
	if b.NumTasks > 0 {
		b.node.Config[topology.KeyTasks], b.places[topology.KeyTasks] = b.NumTasks, b.Node.At("numTasks")
	}
	for key, load := range map[string]float64{
		"topology.component.resources.onheap.memory.mb":  b.OnHeapLoad,
		"topology.component.resources.offheap.memory.mb": b.OffHeapLoad,
		"topology.component.cpu.pcore.percent":           b.CPULoad,
	} {
		if load > 0 {
			b.node.Config[key] = load
		}
	}
}

func (l *loader) runCommand(b *built, c command) {
	if len(c.words) == 0 {
		return
	}
	cmd := &shell.Cmd{Args: c.words, Env: b.Env, Activate: shell.Mode(b.activate), Heartbeats: shell.Mode(b.Heartbeats)}
	b.node.Component = cmd
	for name := range b.Env {
		if name == "" || strings.Contains(name, "=") {
			l.mistakes.Add(b.Node.At("env").Key(name), "%q cannot be the name of a variable", name)
		}
	}
	if b.has("dir") && b.Dir == "" {
		return // The mistake is noted, and the script's folder unknown.
	}
	if b.Dir != "" {
		if cmd.Dir = under(b.folder(), b.Dir); l.opts.Lookup != LookupNothing && !isDir(cmd.Dir) {
			l.mistakes.Add(b.Node.At("dir"), "there is no folder %s", cmd.Dir)
			return
		}
	}
	for _, missing := range l.finder.find(cmd, b.folder(), inheritedPath(l.topology.Config)) {
		l.mistakes.Add(c.at.Items[missing.word], "%s", missing.message)
	}
}

func (l *loader) runBuiltin(b *built, name string, at, with *node) {
	i := slices.IndexFunc(l.kinds, func(k builtin.Kind) bool { return k.IsSpout == b.isSpout && strings.EqualFold(k.Name, name) })
	if i < 0 {
		l.mistakes.Add(at, "there is no builtin %s named %q%s", b.node.Kind(), name, l.builtinHint(name, b.isSpout))
		return
	}
	options := l.kinds[i].New()
	b.node.Component, b.options = options, options
	if with.IsEmpty() {
		with = &node{Pos: at.Pos, Kind: yamlfile.Map}
	}
	if !l.decode("with", with, options) {
		return
	}
	if err := options.Prepare(absolute(b.folder())); err != nil {
		l.optionMistakes(with, err)
	}
}

// optionMistakes places each of a builtin's errors at the option that it starts with.
func (l *loader) optionMistakes(with *node, err error) {
	var joined interface{ Unwrap() []error }
	if errors.As(err, &joined) {
		for _, err := range joined.Unwrap() {
			l.optionMistakes(with, err)
		}
		return
	}
	key, _, _ := strings.Cut(err.Error(), " ")
	if errors.Is(err, fs.ErrNotExist) {
		if l.opts.Lookup != LookupAll {
			return
		}
		if with.Get("path") != nil {
			key = "path"
		}
	}
	l.mistakes.Add(with.At(strings.Split(strings.Trim(key, `":`), ".")...), "%v", err)
}

func (l *loader) builtinHint(name string, isSpout bool) string {
	var names []string
	for _, k := range l.kinds {
		if k.IsSpout == isSpout {
			names = append(names, k.Name)
		} else if k.Name == name {
			return "; that one belongs under " + map[bool]string{true: "spouts", false: "bolts"}[k.IsSpout]
		}
	}
	return cmp.Or(text.Suggest(name, names), "; there are "+strings.Join(names, ", "))
}

// declareOutputs asks a builtin for its fields, which may depend on its input's.
func (l *loader) declareOutputs(b *built) {
	options := b.options
	if options == nil {
		return
	}
	b.options = nil // So that a cycle ends.
	var input []string
	for _, in := range b.node.Inputs {
		if from := l.built[l.topology.Node(in.From)]; from != nil && input == nil {
			l.declareOutputs(from)
			input = from.node.Streams[in.Stream]
		}
	}
	b.broken = b.broken || (!b.isSpout && input == nil)
	fields := options.Outputs(input)
	if declared, ok := b.node.Streams[topology.DefaultStream]; !ok && fields != nil {
		b.node.Streams[topology.DefaultStream] = fields
	} else if ok && fields != nil && len(fields) != len(declared) {
		l.mistakes.Add(b.Node.At("outputs"), "%q emits %s, %q, so outputs must name as many", b.ID, text.Count(len(fields), "value"), fields)
	}
}
