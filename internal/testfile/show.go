package testfile

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/stormhost/stormhost/internal/rig"
	"github.com/stormhost/stormhost/multilang"
	"github.com/stormhost/stormhost/topology"
)

// show returns a value as one line of YAML. Two values are equal if they show the
// same, so the order of keys is no difference, and that between 1 and 1.0 is one.
func show(value any) string {
	switch v := value.(type) {
	case nil:
		return "null"
	case string:
		return strconv.Quote(v)
	case float64:
		encoded, _ := multilang.Encode(v) // Every float has an encoding.
		return strings.NewReplacer("NaN", ".nan", "Infinity", ".inf").Replace(string(encoded))
	case []any:
		return showList(v)
	case map[string]any:
		var members []string
		for _, key := range slices.Sorted(maps.Keys(v)) {
			members = append(members, show(key)+": "+show(v[key]))
		}
		return "{" + strings.Join(members, ", ") + "}"
	}
	return fmt.Sprint(value)
}

func showList[T any](list []T) string {
	items := make([]string, len(list))
	for i, item := range list {
		items[i] = show(item)
	}
	return "[" + strings.Join(items, ", ") + "]"
}

// A detail is a set of the parts of an emit that are checked only if given.
type detail int

const (
	withAnchors detail = 1 << iota
	withID
)

func detailOf(list ...emit) (d detail) {
	for _, e := range list {
		if e.Anchors != nil {
			d |= withAnchors
		}
		if e.ID != nil {
			d |= withID
		}
	}
	return d
}

func (e emit) show(d detail) string {
	var more string
	if e.Stream != "" && e.Stream != topology.DefaultStream {
		more += ", stream: " + show(e.Stream)
	}
	if e.Task != 0 {
		more += ", task: " + show(e.Task)
	}
	if d&withAnchors != 0 {
		more += ", anchors: " + showList(slices.Sorted(slices.Values(e.Anchors)))
	}
	if d&withID != 0 && e.ID != nil {
		more += ", id: " + show(e.ID)
	}
	if more == "" {
		return show(e.Values)
	}
	return "{values: " + show(e.Values) + more + "}"
}

// emitsOf returns the emits of one component, or all of them for "".
func emitsOf(o *rig.Outcome, component string) (list []emit) {
	for _, e := range o.Emits {
		if component == "" || e.Component == component {
			values, _ := e.Values.Decode().([]any)
			list = append(list, emit{fullEmit{Values: values, Stream: e.Stream, Task: e.Task, Anchors: e.Anchors, ID: e.ID.Decode()}})
		}
	}
	return list
}
