package yamlfile

import (
	"cmp"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/stormhost/stormhost/internal/text"
)

func (ms *Mistakes) storeStruct(n *Node, v reflect.Value) string {
	if n.Kind != Map {
		return "a map"
	}
	if origin, ok := v.Type().FieldByName("Origin"); ok && origin.Type == reflect.TypeFor[Origin]() {
		v.FieldByIndex(origin.Index).Set(reflect.ValueOf(Origin{n}))
	}
	fields := fieldsOf(v.Type())
	keys := make([]string, len(fields))
	for i, f := range fields {
		keys[i] = f.key
	}
	first, hints := map[string]*Node{}, map[string]bool{}
	for i, key := range n.Keys {
		switch at := slices.Index(keys, key.Text); {
		case at < 0:
			hint := text.Suggest(key.Text, keys)
			hints[hint] = true
			ms.Add(key, "unknown key %q%s", key.Text, cmp.Or(hint, knownKeys(keys)))
		case first[key.Text] != nil:
			ms.Add(key, "%q is given twice; the first is on line %d", key.Text, first[key.Text].Line)
		default:
			first[key.Text] = key
			ms.decode(n.Items[i], v.FieldByIndex(fields[at].index), fields[at])
		}
	}
	for _, f := range fields {
		misspelt := hints[text.Suggest(f.key, []string{f.key})]
		switch value := n.Get(f.key); {
		case !f.required():
		case value == nil && !misspelt:
			ms.Add(n, "%q is missing", f.key)
		case value != nil && value.IsEmpty():
			ms.Add(n.Key(f.key), "%q is empty", f.key)
		}
	}
	return ""
}

func knownKeys(keys []string) string {
	if len(keys) == 0 {
		return "; none is allowed here"
	}
	return "; the keys here are " + strings.Join(keys, ", ")
}

func (ms *Mistakes) storeMap(n *Node, v reflect.Value) string {
	if n.Kind != Map {
		return "a map"
	}
	v.Set(reflect.MakeMapWithSize(v.Type(), len(n.Keys)))
	for i, key := range n.Keys {
		ms.filled(key)
		value := reflect.New(v.Type().Elem()).Elem()
		if item := n.Items[i]; !storeNullWord(item, value) {
			ms.decode(item, value, field{key: key.Text})
		}
		v.SetMapIndex(reflect.ValueOf(key.Text).Convert(v.Type().Key()), value)
	}
	return ""
}

func (ms *Mistakes) storeList(n *Node, v reflect.Value, f field) string {
	if n.Kind != List {
		return "a list"
	}
	v.Set(reflect.MakeSlice(v.Type(), len(n.Items), len(n.Items)))
	f.key = "an item of " + f.key
	takesNull := v.Type().Elem().Kind() == reflect.Interface || v.Type().Elem() == reflect.TypeFor[*Node]()
	for i, item := range n.Items {
		switch {
		case item.Kind != Null || takesNull:
			ms.decode(item, v.Index(i), f)
		case !storeNullWord(item, v.Index(i)):
			ms.Add(item, "%s is empty", f.key)
		}
	}
	return ""
}

// storeNullWord keeps null or ~ as it is written in a collection of strings, and
// reports whether n was that.
func storeNullWord(n *Node, v reflect.Value) bool {
	isWord := n.Kind == Null && n.Text != "" && v.Kind() == reflect.String
	if isWord {
		v.SetString(n.Text)
	}
	return isWord
}

func storeString(n *Node, v reflect.Value, f field) string {
	s := n.Text
	if choices := f.choices(); len(choices) > 0 {
		at := slices.IndexFunc(choices, func(choice string) bool { return strings.EqualFold(choice, s) })
		if at < 0 {
			return "one of " + strings.Join(choices, ", ")
		}
		s = choices[at]
	}
	if n.Kind != Scalar {
		return "text"
	}
	v.SetString(s)
	return ""
}

// storeNumber takes a number in quotes too, as "${n}" leaves it.
func storeNumber(n *Node, v reflect.Value, f field) string {
	value := n.value
	if s, isText := value.(string); isText {
		value = resolve(s, false)
	}
	whole, isWhole := value.(int)
	x, ok := value.(float64)
	if isWhole {
		x, ok = float64(whole), true
	}
	want := "a whole number"
	if v.CanFloat() {
		want = "a number"
	}
	if least, err := strconv.ParseFloat(f.tag.Get("min"), 64); err == nil {
		want, ok = want+", at least "+f.tag.Get("min"), ok && x >= least
	}
	switch {
	case ok && v.CanFloat() && !math.IsNaN(x):
		v.SetFloat(x)
	case ok && isWhole && v.CanInt() && !v.OverflowInt(int64(whole)):
		v.SetInt(int64(whole))
	case ok && whole >= 0 && isWhole && v.CanUint() && !v.OverflowUint(uint64(whole)):
		v.SetUint(uint64(whole))
	default:
		return want
	}
	return ""
}
