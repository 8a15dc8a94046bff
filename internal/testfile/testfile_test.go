package testfile

import (
	"flag"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v4"
	"pgregory.net/rapid"

	"github.com/stormhost/stormhost/flux"
	"github.com/stormhost/stormhost/internal/testenv"
	"github.com/stormhost/stormhost/internal/yamlfile"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func values(depth int) *rapid.Generator[any] {
	kinds := []*rapid.Generator[any]{
		rapid.Just[any](nil), rapid.Bool().AsAny(), rapid.Int().AsAny(), rapid.Float64().AsAny(), rapid.String().AsAny(),
		rapid.SampledFrom([]any{"null", "1", "yes", "a: b", "${x}", " #", "<<", "- a", "it's"}),
	}
	if depth > 0 {
		inner := values(depth - 1)
		kinds = append(kinds, rapid.SliceOfN(inner, 0, 3).AsAny(), rapid.MapOfN(rapid.String(), inner, 0, 3).AsAny())
	}
	return rapid.OneOf(kinds...)
}

func TestWhatUpdateWritesReadsBackTheSame(t *testing.T) {
	if flag.Lookup("rapid.seed").Value.String() == "0" {
		require.NoError(t, flag.Set("rapid.seed", "1"))
	}
	rapid.Check(t, func(t *rapid.T) {
		source := rapid.SampledFrom([]string{"a: 1 # note\n\nb: 2\n", "{a: 1, b: 2}\n", "b: 2\r\n"}).Draw(t, "source")
		if rapid.Bool().Draw(t, "encoded") {
			var old yaml.Node
			require.NoError(t, old.Encode(map[string]any{rapid.SampledFrom([]string{"a", "c"}).Draw(t, "key"): values(2).Draw(t, "old"), "b": 2}))
			old.Style = rapid.SampledFrom([]yaml.Style{0, yaml.FlowStyle}).Draw(t, "style")
			encoded, err := yaml.Marshal(&old)
			if source = string(encoded); err != nil || valueOf(source) == nil {
				t.Skip("no test file holds this")
			}
		}
		lines := rapid.SliceOf(rapid.SampledFrom([]string{"a\t1", "", " b", "c ", "\r", "# d", "\t"})).Draw(t, "lines")
		value := rapid.OneOf(values(2), rapid.Just[any](strings.Join(lines, "\n"))).Draw(t, "value")

		updated, err := rewrite(source, []update{{path: []string{"a"}, value: show(value)}})
		require.NoError(t, err)
		root, err := yamlfile.Parse("file", updated, yamlfile.Options{})
		require.NoError(t, err, updated)
		require.Equal(t, show(value), show(root.Get("a").Value()), updated)
		require.Equal(t, 2, root.Get("b").Value())
	})
}

const builtins = `name: counts
spouts: [{id: words, builtin: lines, with: {path: "-"}}]
bolts: [{id: count, builtin: count}]
streams: [{from: words, to: count}]
`

func load(t testing.TB, source string) (*File, error) {
	return Load(t.Context(), write(t, source), flux.Options{}, false)
}

func write(t testing.TB, source string) string {
	dir := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, "topology.yaml"), []byte(builtins), 0o600))
	path := filepath.Join(dir, "a.test.yaml")
	require.NoError(t, os.WriteFile(path, []byte(source), 0o600))
	return path
}

const stale = `topology: .
component: count

cases:
  - name: counts
    steps:
      - send: [é]
        emits: [[é, 2]]
`

func TestUpdateOfAFileSavedOnWindows(t *testing.T) {
	windows := strings.NewReplacer("\n", "\r\n")
	f, err := load(t, "\ufeff"+windows.Replace(stale))
	require.NoError(t, err)
	require.NoError(t, f.Update(slices.Collect(f.Run(t.Context(), Options{Update: true}))))

	updated, err := os.ReadFile(f.Path)
	require.NoError(t, err)
	assert.Equal(t, windows.Replace(strings.Replace(stale, "[[é, 2]]", `[["é", 1]]`, 1)), string(updated))
}

func TestUpdateLeavesAloneANewerFile(t *testing.T) {
	f, err := load(t, stale)
	require.NoError(t, err)
	results := slices.Collect(f.Run(t.Context(), Options{Update: true}))
	require.NoError(t, os.WriteFile(f.Path, []byte("# edited\n"+stale), 0o600))
	assert.ErrorContains(t, f.Update(results), "it changed while its cases ran")
}

func TestAnExpectationThatChecksNothingIsAMistake(t *testing.T) {
	for rest, want := range map[string]string{
		"steps: [{send: [a], acks: [1], emits: }]":                                   "emits has no value",
		"steps: [{send: [a], acks: [1]}], output: ":                                  "output has no value",
		"steps: [{send: [a], emits: {count: }}]":                                     "count has no value",
		"steps: [{send: [a], emits: {}}]":                                            "emits names no bolt",
		"steps: [{send: [a], emits: {count: [[b]], count: [[a, 1]]}}]":               `"count" is given twice`,
		"component: count, steps: [{send: [a], emits: [{values: [a], anchors: ~}]}]": "anchors has no value",
	} {
		_, err := load(t, "topology: .\ncases: [{name: a, "+rest+"}]")
		assert.ErrorContains(t, err, want, rest)
	}
}

func FuzzLoad(f *testing.F) {
	f.Add(stale)
	f.Add("topology: .\ncases: [{name: a, steps: [{send: [a], emits: {count: [{values: []}]}}, {tick: count}], output: b}]")
	f.Add("spout: [cat]\ncases: [{name: a, steps: [{next: 1, finished: true}, {ack: 1}, {close: true}]}]")
	f.Fuzz(func(t *testing.T, source string) {
		if file, err := load(t, source); err == nil {
			require.NotEmpty(t, file.Cases)
			require.False(t, slices.ContainsFunc(file.Cases, func(c Case) bool { return !c.expects() }))
		}
	})
}

func TestTopologyCasesRunSideBySide(t *testing.T) {
	one := `
  - name: counts
    steps:
      - {send: [a], emits: {count: [[a, 1]]}, acks: [1]}
      - {tick: count, emits: {count: []}, acks: []}
      - {send: [a], emits: {count: [[a, 2]]}, acks: [2]}`
	f, err := load(t, "topology: .\ncases:"+strings.Repeat(one, 50))
	require.NoError(t, err)
	results := slices.Collect(f.Run(t.Context(), Options{}))
	require.Len(t, results, 50)
	for _, r := range results {
		require.Empty(t, r.Failure)
	}
}

func TestSharingAChildHidesNoFaultInItsCleanup(t *testing.T) {
	const script = "import storm\nclass B(storm.BasicBolt):\n def cleanup(self): raise KeyError('unsaved')\nB().run()"
	f, err := load(t, "bolt: "+show([]any{testenv.Python(t), "-c", script})+"\nstateless: true\ncases: [{name: a, steps: [{send: [a], acks: [1]}]}]")
	require.NoError(t, err)
	assert.Contains(t, slices.Collect(f.Run(t.Context(), Options{}))[0].Failure, "unsaved")
}
