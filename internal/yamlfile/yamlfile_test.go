package yamlfile_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"math/big"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"github.com/stormhost/stormhost/internal/yamlfile"
)

type item struct {
	yamlfile.Origin
	Name   string            `yaml:"name" required:"true"`
	Color  string            `yaml:"color" enum:"RED,GREEN"`
	Count  int               `yaml:"count" min:"1"`
	Ratio  float64           `yaml:"ratio"`
	On     *bool             `yaml:"on"`
	Wait   time.Duration     `yaml:"wait"`
	Words  []string          `yaml:"words"`
	Hosts  commaList         `yaml:"hosts"`
	Labels map[string]string `yaml:"labels"`
	Extra  any               `yaml:"extra"`
}

type commaList []string

func (l *commaList) UnmarshalText(text []byte) error {
	*l = strings.Split(string(text), ",")
	return nil
}

func parse(t require.TestingT, source string, values map[string]string) *yamlfile.Node {
	root, err := yamlfile.Parse("f", source, yamlfile.Options{YAML11: true, Fill: func(name string) (yamlfile.Filling, error) {
		if value, ok := values[name]; ok {
			return yamlfile.Filling{Text: value}, nil
		}
		return yamlfile.Filling{}, errors.New("no " + name)
	}})
	require.NoError(t, err)
	return root
}

func TestDecodeFillsEveryKindOfField(t *testing.T) {
	var got item
	root := parse(t, "{name: 1.10, color: red, count: '3', ratio: 2, on: no, wait: 1m, words: [no, null, 007], hosts: 'a,b', labels: {k: 1}, extra: [on]}", nil)

	require.NoError(t, yamlfile.Decode(root, &got).Err())
	assert.Equal(t, item{
		Node: root, Name: "1.10", Color: "RED", Count: 3, Ratio: 2, On: new(false), Wait: time.Minute,
		Words: []string{"no", "null", "007"}, Hosts: commaList{"a", "b"}, Labels: map[string]string{"k": "1"}, Extra: []any{true},
	}, got)
}

func TestDecodeReportsEveryMistake(t *testing.T) {
	root := parse(t, `
- nane: a
  color: gren
  count: 0
- wait: 5
  words: a
  on: maybe
  wait: 1s
  name: ${who}
-
- {ratio: [1]}
`, nil)

	assert.EqualError(t, yamlfile.DecodeAs("items", root, new([]item)).Err(), `f:2:3: unknown key "nane"; did you mean "name"?
f:3:10: color must be one of RED, GREEN, not "gren"; did you mean "GREEN"?
f:4:10: count must be a whole number, at least 1, not 0
f:5:9: wait must be a time with its unit, such as 500ms or 2s, not 5
f:6:10: words must be a list, not "a"
f:7:7: on must be true or false, not "maybe"
f:8:3: "wait" is given twice; the first is on line 5
f:9:9: no who
f:10:2: an item of items is empty
f:11:3: "name" is missing
f:11:11: ratio must be a number, not a list`)
}

func TestAFloodOfMistakesIsCut(t *testing.T) {
	err := yamlfile.Decode(parse(t, strings.Repeat("- x\n", 250), nil), new([]int)).Err()
	assert.Regexp(t, `\nf:200:3: .*\nand 50 more$`, err.Error())
}

func TestScalars(t *testing.T) {
	huge, _ := new(big.Int).SetString("-123456789012345678901234567890", 10)
	for _, c := range []struct {
		source      string
		old, modern any
	}{
		{"yes", true, "yes"}, {"Off", false, "Off"}, {"y", "y", "y"}, {"'no'", "no", "no"}, {"!!str 5", "5", "5"},
		{"010", 8, 10}, {"08", "08", 8}, {"0", 0, 0}, {"0x1F", 31, 31}, {"0o17", "0o17", 15}, {"-0b11", -3, "-0b11"},
		{"1_000", 1000, "1_000"}, {"1:30", 90, "1:30"}, {"1:9092", "1:9092", "1:9092"},
		{"1.0", 1.0, 1.0}, {"1e3", 1000.0, 1000.0}, {"-.inf", math.Inf(-1), math.Inf(-1)}, {"1.2.3", "1.2.3", "1.2.3"},
		{"2020-01-02", "2020-01-02", "2020-01-02"}, {"inf", "inf", "inf"}, {".", ".", "."}, {"~", nil, nil}, {huge.String(), huge, huge},
	} {
		assert.Equal(t, c.old, parse(t, c.source, nil).Value(), c.source)
		modern, err := yamlfile.Parse("f", c.source, yamlfile.Options{})
		require.NoError(t, err)
		assert.Equal(t, c.modern, modern.Value(), c.source)
	}
}

func TestMergeKeys(t *testing.T) {
	root := parse(t, "- &a {x: 1, y: 1}\n- &b {y: 2, z: 2}\n- {<<: [*a, *b], x: 3}", nil)
	assert.Equal(t, map[string]any{"x": 3, "y": 1, "z": 2}, root.Items[2].Value())
	assert.Equal(t, map[string]any{"<<": 1}, parse(t, `{"<<": 1}`, nil).Value(), "in quotes it is a key like any other")
}

func TestPlaceholders(t *testing.T) {
	values := map[string]string{"n": "3", "list": "[a, b]", "l[1]": "b", "loop": "${n}"}
	for source, want := range map[string]any{
		`[${n}, "${n}", ${n}${n}, x${n}]`:  []any{3, "3", 33, "x3"},
		`{k${n}: ${list}, q: "${list}"}`:   map[string]any{"k3": []any{"a", "b"}, "q": "[a, b]"},
		`[${l[1]}, ${loop}, $${n}, $5]`:    []any{"b", "${n}", "${n}", "$5"},
		`[${n:-1}, ${m:-1}, ${m:-a, #b:}]`: []any{3, 1, "a, #b:"},
		"x # ${unknown}":                   "x",
	} {
		var got any
		require.NoError(t, yamlfile.Decode(parse(t, source, values), &got).Err(), source)
		assert.Equal(t, want, got, source)
	}
	assert.Equal(t, "3 ${m} ${m:-x}", parse(t, "${n} ${m} ${m:-x}", values).Partial)
	assert.Equal(t, 11, parse(t, "[${list}, x]", values).Items[1].Column)
}

func TestNoValueChangesTheStructure(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		value := rapid.StringOfN(rapid.RuneFrom([]rune("ab \n\t\"'\\#:,-[]{}&*!|>$%é1")), 1, 12, -1).Draw(t, "value")
		root := parse(t, "words: [${v}, \"${v}\", '${v}', <${v}>]\nname: ${v}\ncount: 1", map[string]string{"v": value})
		var got item
		require.NoError(t, yamlfile.Decode(root, &got).Err())
		require.Equal(t, item{Origin: got.Origin, Name: value, Count: 1, Words: []string{value, value, value, "<" + value + ">"}}, got)
	})
}

func TestParseValue(t *testing.T) {
	for word, want := range map[string]any{
		"5": 5, "true": true, "null": nil, "": "", `"5"`: "5", "a: b # c": "a: b # c", "[a].txt": "[a].txt",
		"[1, x]": []any{1, "x"}, "{a: 1}": map[string]any{"a": 1},
		"no": "no", "12:30": "12:30", "010": 10, "[se, no]": []any{"se", "no"},
	} {
		assert.Equal(t, want, yamlfile.ParseValue(word), word)
	}
}

func TestReadJSON(t *testing.T) {
	t.Chdir(t.TempDir())
	read := func(source string) (*yamlfile.Node, error) {
		require.NoError(t, os.WriteFile("f", []byte(source), 0o600))
		return yamlfile.ReadJSON("f")
	}

	root, err := read("\ufeff{\"<<\": [1, 1.0, null, true, {}],\r\n\t\"é\": \"\\ud83d\\ude00\u0085\", \"n\": \"1\"}")
	require.NoError(t, err)
	assert.Equal(t, map[string]any{"<<": []any{1, 1.0, nil, true, map[string]any{}}, "é": "😀\u0085", "n": "1"}, root.Value())
	assert.Equal(t, "f:2:2", root.Key("é").String())
	assert.Equal(t, "f:2:7", root.Get("é").String())

	for source, want := range map[string]string{
		"":              "f:1:1: not valid JSON",
		"{\n\"é\": 1,}": "f:2:8: not valid JSON",
		strings.Repeat("[", 101) + strings.Repeat("]", 101): "f:1:101: values are nested more than 100 deep",
	} {
		_, err := read(source)
		assert.ErrorContains(t, err, want)
	}
}

func TestBadFiles(t *testing.T) {
	bomb := "- &a0 [x, x, x, x, x, x, x, x, x, x]\n"
	for i := range 9 {
		bomb += fmt.Sprintf("- &a%d [%s]\n", i+1, strings.Repeat(fmt.Sprintf("*a%d,", i), 10))
	}
	for _, c := range []struct{ source, want string }{
		{"a:\n\tb: 1\n", "f:2:1: not valid YAML: this line is indented with a tab; use spaces"},
		{"a:\u00a01\nb: 2\n", "a no-break space"},
		{"with: {path: -}\n", "put the value - in quotes"},
		{"with:\r\n  path: -\r\n", "put the value - in quotes"},
		{"with: {path: *.txt, rate: 1}\n", "put the value *.txt in quotes"},
		{"path: **/*.gz\n", "put the value **/*.gz in quotes"},
		{"a: [1,\n  2\nb: 3\n", "that starts on line 1"},
		{"a: 1\n---\nb: 2\n", "f:3:1: a second YAML document starts here"},
		{"a: &x [*x]", "f:1:8: the alias *x lies inside its own anchor"},
		{"a: !!java.io.File x", `f:1:4: unknown YAML tag "!!java.io.File"`},
		{"{[a]: b}", "f:1:2: a key must be text, not a list"},
		{"a: 1\nb: caf\xe9\n", "f:2: this line is not UTF-8 text"},
		{strings.Repeat("[", 101) + strings.Repeat("]", 101), "values are nested more than 100 deep"},
		{bomb, "f:6:3: with its aliases written out, this has more than 1000000 values"},
		{strings.Repeat("#", yamlfile.MaxBytes+1), "f: the file is larger than 4 MiB"},
	} {
		_, err := yamlfile.Read(write(t, c.source), yamlfile.Options{})
		assert.ErrorContains(t, err, c.want)
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	const clean = "name: é\nextra: |\n  a\n  b\n"
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	require.NoError(t, err)
	for _, source := range []string{"\uFEFF" + clean, strings.ReplaceAll(clean, "\n", "\r\n"), "\n\n---\n" + clean + "\n---\n", utf16} {
		root, err := yamlfile.Read(write(t, source), yamlfile.Options{})
		require.NoError(t, err)
		assert.Equal(t, map[string]any{"name": "é", "extra": "a\nb\n"}, root.Value())
	}
}

func write(t *testing.T, content string) string {
	path := filepath.Join(t.TempDir(), "f")
	require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

func TestSchemaListsTheKeysThatDecodeTakes(t *testing.T) {
	text, err := yamlfile.Schema("item", item{})
	require.NoError(t, err)
	var schema struct {
		Properties map[string]any
		Required   []string
	}
	require.NoError(t, json.Unmarshal(text, &schema))
	assert.Len(t, schema.Properties, 10)
	assert.Equal(t, []string{"name"}, schema.Required)
}

func FuzzParse(f *testing.F) {
	f.Add("- {name: ${a}, words: [x, '${b:-c}'], <<: &m {count: 0x1}, extra: *m}", "[1, {a: b}]")
	f.Fuzz(func(t *testing.T, source, value string) {
		fill := func(string) (yamlfile.Filling, error) { return yamlfile.Filling{Text: value, Unquote: true}, nil }
		root, err := yamlfile.Parse("f", source, yamlfile.Options{YAML11: true, Fill: fill})
		if err == nil {
			err = yamlfile.Decode(root, new([]item)).Err()
		}
		if err != nil {
			require.Regexp(t, `^f:`, err.Error())
		}
	})
}
