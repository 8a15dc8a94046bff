package flux

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/magiconair/properties"

	"github.com/stormhost/stormhost/internal/text"
	"github.com/stormhost/stormhost/internal/yamlfile"
)

// values fill the placeholders of a file and its includes.
type values struct {
	opts       Options
	properties map[string]string
	asked      map[string]bool
}

// A noValue is a placeholder that nothing fills.
type noValue struct {
	name, advice string
	tolerated    bool // as Flux does, once its filter is on
}

func (e noValue) Error() string { return fmt.Sprintf("${%s} has no value; %s", e.name, e.advice) }

func newValues(opts Options) (*values, error) {
	v := &values{opts: opts, asked: map[string]bool{}}
	if opts.Filter == "" {
		return v, nil
	}
	source, err := yamlfile.ReadText(opts.Filter)
	if err != nil {
		return nil, err
	}
	loader := properties.Loader{Encoding: properties.UTF8, DisableExpansion: true}
	loaded, err := loader.LoadBytes([]byte(joinSurrogates(strings.ReplaceAll(source, "\r\n", "\n"))))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", opts.Filter, err)
	}
	v.properties = loaded.Map()
	return v, nil
}

// joinSurrogates writes out each character that Java has escaped as two halves,
// which the properties library would take for two broken ones.
func joinSurrogates(source string) string {
	escapes := regexp.MustCompile(`\\\\|(\\u[dD][89a-fA-F][[:xdigit:]]{2}){2}`)
	return escapes.ReplaceAllStringFunc(source, func(escape string) (joined string) {
		if escape == `\\` || json.Unmarshal([]byte(`"`+escape+`"`), &joined) != nil {
			return escape
		}
		return joined
	})
}

func (v *values) fill(name string) (yamlfile.Filling, error) {
	if list, index, isElement := strings.Cut(strings.TrimSuffix(name, "]"), "["); isElement {
		return v.element(list, index)
	}
	v.asked[name] = true
	if value, ok := v.opts.Values[name]; ok {
		return yamlfile.Filling{Text: value}, nil
	}
	if variable, isVariable := strings.CutPrefix(name, "ENV-"); isVariable {
		if value, ok := os.LookupEnv(variable); ok {
			return yamlfile.Filling{Text: value}, nil
		}
		return yamlfile.Filling{}, noValue{name, "the environment has no " + variable, v.opts.EnvFilter}
	}
	if value, ok := v.properties[name]; ok {
		// Java keeps the blanks that end a line, but YAML then drops them, unless
		// the placeholder is in quotes; nobody means them.
		return yamlfile.Filling{Text: strings.TrimRight(value, " \t"), Unquote: true}, nil
	}
	advice := fmt.Sprintf("give it one with --set %s=VALUE", name)
	if hint := text.Suggest(name, v.names()); hint != "" {
		advice += hint
	}
	return yamlfile.Filling{}, noValue{name, advice, v.opts.Filter != ""}
}

func (v *values) names() []string {
	return append(slices.Sorted(maps.Keys(v.opts.Values)), slices.Sorted(maps.Keys(v.properties))...)
}

// element takes one item of a value written ["a", "b"].
func (v *values) element(name, index string) (yamlfile.Filling, error) {
	whole, err := v.fill(name)
	if err != nil {
		return whole, fmt.Errorf("${%s[%s]} needs a list, but %s", name, index, err.Error())
	}
	list, err := yamlfile.Parse(name, whole.Text, yamlfile.Options{})
	if err != nil || list.Kind != yamlfile.List {
		return whole, fmt.Errorf(`${%s[%s]} needs %s to be a list, written ["a", "b"]`, name, index, name)
	}
	i, err := strconv.Atoi(index)
	if err != nil || i >= len(list.Items) {
		return whole, fmt.Errorf("${%s[%s]} is past the end: %s has %s, counted from 0", name, index, name, text.Count(len(list.Items), "item"))
	}
	return yamlfile.Filling{Text: list.Items[i].Text}, nil
}

// tolerate turns into warnings the unfilled placeholders that Flux leaves as written.
func tolerate(n *node, warnings *yamlfile.Mistakes) {
	if missing, ok := n.Unfilled.(noValue); ok && missing.tolerated { //nolint:errorlint // fill returns it bare.
		warnings.Add(n, "${%s} has no value, so it stays as written", missing.name)
		n.Unfilled = nil
	}
	for _, child := range slices.Concat(n.Keys, n.Items) {
		tolerate(child, warnings)
	}
}

// unused warns of each value that no placeholder asked for, which is likely a typo.
func (v *values) unused() (warnings []string) {
	for _, name := range slices.Sorted(maps.Keys(v.opts.Values)) {
		if !v.asked[name] {
			hint := text.Suggest(name, slices.Sorted(maps.Keys(v.asked)))
			warnings = append(warnings, fmt.Sprintf("--set %s has no effect: the file has no ${%s}%s", name, name, hint))
		}
	}
	return warnings
}
