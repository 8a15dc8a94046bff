package flux

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/stormhost/stormhost/internal/text"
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
