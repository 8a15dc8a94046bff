package flux

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/stormhost/stormhost/internal/text"
	"github.com/stormhost/stormhost/internal/yamlfile"
)

// A call is a constructor, a property or a config method.
type call struct {
	name string
	args []*node
	at   *node
}

func (o object) constructor() call {
	return call{o.shortClass(), o.ConstructorArgs, o.Node.At("constructorArgs")}
}

// calls returns the properties, as their setters, and then the config methods.
func (o object) calls() (calls []call) {
	for _, p := range o.Properties {
		if p.Name == "" {
			continue
		}
		value := cmp.Or(p.Value, &node{Pos: p.Node.Pos})
		if p.Ref != "" {
			value = &node{Pos: p.Node.At("ref").Pos, Kind: yamlfile.Map}
			value.Set("ref", p.Node.At("ref"))
		}
		calls = append(calls, call{"set" + strings.ToUpper(p.Name[:1]) + p.Name[1:], []*node{value}, p.Node.At("name")})
	}
	for _, m := range o.ConfigMethods {
		if m.Name != "" {
			calls = append(calls, call{m.Name, m.Args, m.Node.At("name")})
		}
	}
	return calls
}

// methods are what a stand-in does for each method of the class.
type methods map[string]func(call)

func (l *loader) apply(o object, known methods) {
	for _, c := range o.calls() {
		if do := known[c.name]; do != nil {
			do(c)
			continue
		}
		hint := text.Suggest(c.name, slices.Sorted(maps.Keys(known)))
		l.mistakes.Add(c.at, "stormhost's %s has no method %s%s", o.shortClass(), c.name, hint)
	}
}

// arguments decodes a call's arguments, and reports whether they all fitted.
func (l *loader) arguments(c call, targets ...any) bool {
	if len(c.args) != len(targets) {
		l.mistakes.Add(c.at, "%s takes %s, not %d", c.name, text.Count(len(targets), "argument"), len(c.args))
		return false
	}
	ok := true
	for i, arg := range c.args {
		name := fmt.Sprintf("argument %d of %s", i+1, c.name)
		value := l.evaluate(arg)
		if value != nil && value.Kind == yamlfile.Null && value.Unfilled == nil {
			l.mistakes.Add(arg, "%s is empty", name)
			value = nil
		}
		ok = value != nil && l.decode(name, value, targets[i]) && ok
	}
	return ok
}
