package flux

import (
	"maps"
	"slices"

	"github.com/stormhost/stormhost/internal/text"
	"github.com/stormhost/stormhost/internal/yamlfile"
)

// referent returns the entry of components that an argument {ref: id} names.
// Entries are looked at only so, which lets a file keep those of a Java
// component that has been replaced.
func (l *loader) referent(arg *node) (object, bool) {
	if arg.Get("ref") == nil {
		l.mistakes.Add(arg, "this must be {ref: ID}, naming one of the components, not %s", arg.Describe())
		return object{}, false
	}
	return l.bean(arg.Get("ref"))
}

func (l *loader) bean(id *node) (object, bool) {
	b, ok := l.plan.beans[id.Text]
	if ok = ok && b.Node != nil; !ok && !l.incomplete {
		l.mistakes.Add(id, "no entry of components has the id %q%s", id.Text, text.Suggest(id.Text, slices.Sorted(maps.Keys(l.plan.beans))))
	}
	return b.object, ok
}

// evaluate returns an argument as plain data, or nil after a mistake.
func (l *loader) evaluate(arg *node) *node {
	switch {
	case len(arg.Keys) != 1:
	case arg.Get("ref") != nil:
		return l.data(arg.Get("ref"))
	case arg.Get("reflist") != nil:
		var ids []*node
		list := &node{Pos: arg.Pos, Kind: yamlfile.List}
		l.decode("reflist", arg.Get("reflist"), &ids)
		for _, id := range ids {
			list.Items = append(list.Items, l.data(id))
		}
		if slices.Contains(list.Items, nil) {
			return nil
		}
		return list
	}
	return arg
}

// data returns the content of a component that is only a container.
func (l *loader) data(id *node) *node {
	o, ok := l.bean(id)
	if !ok {
		return nil
	}
	if slices.Contains(l.evaluating, id.Text) {
		l.mistakes.Add(id, "%q refers to itself", id.Text)
		return nil
	}
	if l.references++; l.references > maxReferences || len(l.evaluating) > maxReferenceDepth {
		l.mistakes.Add(l.plan.root.At("components"), "components refer to each other more than %d times, or %d deep", maxReferences, maxReferenceDepth)
		return nil
	}
	l.evaluating = append(l.evaluating, id.Text)
	defer func() { l.evaluating = l.evaluating[:len(l.evaluating)-1] }()

	content := &node{Pos: o.Node.Pos}
	switch o.class() {
	case "java.lang.String":
		l.apply(o, nil)
		if !l.arguments(o.constructor(), &content) {
			return nil
		}
	case stormPackage + "tuple.Fields", "java.util.ArrayList", "java.util.HashSet":
		content.Kind = yamlfile.List
		l.fillList(o, content)
	case "java.util.HashMap", "java.util.Properties":
		content.Kind = yamlfile.Map
		l.fillMap(o, content)
	default:
		l.mistakes.Add(id, "%q is of the Java class %s, which needs a JVM", id.Text, o.ClassName)
		return nil
	}
	return content
}

// The limits on refs, which could otherwise multiply as aliases can.
const (
	maxReferences     = 10_000
	maxReferenceDepth = 10
)

func (l *loader) fillList(o object, list *node) {
	for _, arg := range o.ConstructorArgs {
		if arg = l.evaluate(arg); arg != nil && arg.Collection().Kind == yamlfile.List {
			list.Items = append(list.Items, arg.Collection().Items...)
		} else if arg != nil {
			list.Items = append(list.Items, arg)
		}
	}
	l.apply(o, methods{"add": func(c call) {
		var item *node
		if l.arguments(c, &item) {
			list.Items = append(list.Items, item)
		}
	}})
}

func (l *loader) fillMap(o object, members *node) {
	if len(o.ConstructorArgs) > 0 {
		l.putAll(o.constructor(), members)
	}
	put := func(c call) { l.put(c, members) }
	l.apply(o, methods{"put": put, "setProperty": put, "putAll": func(c call) { l.putAll(c, members) }})
}

// put takes the arguments of a call as a key and its value.
func (l *loader) put(c call, members *node) {
	var key string
	var value *node
	if l.arguments(c, &key, &value) {
		members.Set(key, value)
	}
}

// putAll takes the argument of a call as a map.
func (l *loader) putAll(c call, members *node) {
	var added map[string]*node
	if l.arguments(c, &added) {
		for _, key := range slices.Sorted(maps.Keys(added)) {
			members.Set(key, added[key])
		}
	}
}
