package flux_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stormhost/stormhost/builtin"
	"github.com/stormhost/stormhost/builtin/kafka"
	"github.com/stormhost/stormhost/flux"
	"github.com/stormhost/stormhost/internal/testenv"
	"github.com/stormhost/stormhost/shell"
	"github.com/stormhost/stormhost/topology"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// enter moves to a new folder that holds the files of a txtar archive. The text
// before the first file is topology.yaml. Files in a folder bin are executable.
func enter(t *testing.T, archive string) string {
	t.Helper()
	dir, err := filepath.EvalSymlinks(t.TempDir())
	require.NoError(t, err)
	t.Chdir(dir)
	t.Setenv("VIRTUAL_ENV", "")
	add(t, archive)
	return dir
}

func add(t *testing.T, archive string) {
	t.Helper()
	a := txtar.Parse([]byte(strings.TrimPrefix(archive, "\n")))
	if len(a.Comment) > 0 {
		a.Files = append(a.Files, txtar.File{Name: "topology.yaml", Data: a.Comment})
	}
	for _, f := range a.Files {
		mode := os.FileMode(0o600)
		if filepath.Base(filepath.Dir(f.Name)) == "bin" {
			mode = 0o700
		}
		require.NoError(t, os.MkdirAll(filepath.Dir(f.Name), 0o700))
		require.NoError(t, os.WriteFile(f.Name, f.Data, mode))
	}
}

func load(t *testing.T, opts flux.Options) *flux.Project {
	t.Helper()
	opts.Kinds = kafka.Kinds()
	project, err := flux.Load(t.Context(), ".", opts)
	require.NoError(t, err)
	return project
}

func mistakes(t *testing.T, opts flux.Options) string {
	t.Helper()
	opts.Kinds = kafka.Kinds()
	_, err := flux.Load(t.Context(), ".", opts)
	require.Error(t, err)
	return strings.ReplaceAll(err.Error(), "topology.yaml:", "")
}

var shapeOnly = flux.Options{Lookup: flux.LookupNothing}

func TestShortForm(t *testing.T) {
	dir := enter(t, `
name: words
config: {topology.debug: no, ratio: 1.0}
spouts:
  - {id: lines, builtin: lines, with: {path: "${input}"}}
  - {id: child, command: [sh, split.sh], outputs: [line], activate: off}
bolts:
  - id: split
    command: [sh, split.sh, 1.10, yes]
    outputs: {default: [word], errors: [line, why]}
    parallelism: 2
    env: {PORT: 80}
    config: {topology.tick.tuple.freq.secs: 5}
    acks: false
    stateless: true
    heartbeats: true
  - {id: table, builtin: report}
  - {id: count, builtin: count}
streams:
  - {from: lines, to: split}
  - {from: split, to: count, grouping: {type: fields, args: [word]}}
  - {from: count, to: table, grouping: {type: GLOBAL}}
  - {from: split, to: table, grouping: {streamId: errors}}
-- split.sh --
-- it's "#1" \n.txt --
`)
	const input = `it's "#1" \n.txt`
	p := load(t, flux.Options{Values: map[string]string{"input": input}, Config: topology.Config{"ratio": 2}})

	top := p.Topology
	assert.Empty(t, p.Warnings)
	assert.Equal(t, dir, p.Dir)
	assert.Equal(t, "words", top.Name)
	assert.Equal(t, topology.Config{"topology.debug": false, "ratio": 2}, top.Config)
	assert.Equal(t, input, top.Node("lines").Component.(*builtin.Lines).Path)
	assert.Equal(t, shell.Off, top.Node("child").Component.(*shell.Cmd).Activate)
	assert.Equal(t, &topology.Node{
		ID:          "split",
		Component:   &shell.Cmd{Args: []string{"sh", "split.sh", "1.10", "yes"}, Dir: dir, Env: map[string]string{"PORT": "80"}, Heartbeats: shell.On},
		Parallelism: 2,
		Streams:     map[string][]string{"default": {"word"}, "errors": {"line", "why"}},
		Inputs:      []topology.Input{{From: "lines", Stream: "default", Grouping: topology.Grouping{Type: topology.Shuffle}}},
		Config:      topology.Config{topology.KeyTickPeriod: 5},
		Acks:        new(false),
		Stateless:   true,
	}, top.Node("split"))
	assert.Equal(t, []string{"word", "count"}, top.Node("count").Streams["default"])
	assert.Equal(t, topology.Grouping{Type: topology.Fields, Fields: []string{"word"}}, top.Node("count").Inputs[0].Grouping)
	assert.Equal(t, "errors", top.Node("table").Inputs[1].Stream)
}

func TestEveryMistakeIsReportedOnce(t *testing.T) {
	enter(t, `
config: {topology.message.timeout.secs: soon}
spouts:
  - {id: lines, builtin: lines, with: {path: "${input}", rat: 2}}
  - {id: __x, builtin: count}
bolts:
  - {id: split, comand: [sh, split.sh], outputs: [word], parallelism: 0}
  - {id: count, builtin: cuont, acks: perhaps}
  - {id: split, command: sh split.sh, outputs: word}
  - {id: both, builtin: print, command: [cat]}
  - {id: out, builtin: print, env: {A: b}, outputs: [a, a]}
  - {builtin: print}
streams:
  - {from: line, to: split}
  - {from: split, to: count, grouping: {type: FIELDS, args: [wrod]}}
  - {from: count, to: out, grouping: {type: FIELDS, args: [anything]}}
  - {from: split, to: ot, grouping: {type: GLOBL}}
  - {from: split, to: out, grouping: {streamId: defauld, args: [word]}}
  - {from: out, to: lines}
  - {from: split, to: both, grouping: {type: FIELDS}}
`)
	assert.Equal(t, `-o: topology.debug must be true or false, not 1
1:41: topology.message.timeout.secs must be a whole number, at least 1, not "soon"
3:46: ${input} has no value; give it one with --set input=VALUE
3:58: unknown key "rat"; did you mean "rate"?
4:10: id "__x" starts with __, which Storm reserves
4:24: there is no builtin spout named "count"; that one belongs under bolts
6:17: unknown key "comand"; did you mean "command"?
6:71: parallelism must be a whole number, at least 1, not 0
7:26: there is no builtin bolt named "cuont"; did you mean "count"?
7:39: acks must be true or false, not "perhaps"
8:10: id "split" is used twice
8:26: a command is a list of words, as in [sh, split.sh]
8:48: outputs must be a list, not "word"
9:16: bolt "both" has both command and builtin; keep one
10:31: "env" is only for a command
10:53: stream "default" has the field "a" twice
11:5: "id" is missing
13:12: no spout or bolt named "line"; did you mean "lines"?
14:62: stream "default" of "split" has no field "wrod"; did you mean "word"?
16:23: no bolt named "ot"; did you mean "out"?
16:44: type must be one of SHUFFLE, FIELDS, GLOBAL, ALL, DIRECT, NONE, LOCAL_OR_SHUFFLE, PARTIAL_KEY, CUSTOM, not "GLOBL"; did you mean "GLOBAL"?
17:49: "split" declares no stream "defauld"; did you mean "default"?
17:58: to group by these fields, add type: FIELDS
18:21: "lines" is a spout, so no stream can lead to it
19:46: a FIELDS grouping needs the names of its fields`, mistakes(t, flux.Options{Config: topology.Config{topology.KeyDebug: 1}}))
}

func TestPlaceholders(t *testing.T) {
	enter(t, `
name: ${name}
config:
  both: ${a}-${ENV-FLUX_TEST}
  hosts: ${hosts}
  second: "${hosts[1]}"
  long: ${long}
  unknown: ${unknown}
spouts: [{id: s, command: [sh, -c, 'echo ${a} ${HOME} ${X:-y}']}]
-- f.properties --
! a comment
name = "quoted"
a: from-file
hosts=["h1", "h2"]
`+"long=caf\\u00e9 \\\r\n   au lait \r\n")
	t.Setenv("FLUX_TEST", "env")

	p := load(t, flux.Options{Filter: "f.properties", Values: map[string]string{"a": "set", "nane": "x"}})

	assert.Equal(t, "quoted", p.Topology.Name)
	assert.Equal(t, topology.Config{
		"both": "set-env", "hosts": []any{"h1", "h2"}, "second": "h2", "long": "café au lait", "unknown": "${unknown}",
	}, p.Topology.Config)
	assert.Equal(t, "echo set ${HOME} ${X:-y}", p.Topology.Node("s").Component.(*shell.Cmd).Args[2])
	assert.Equal(t, []string{
		`--set nane has no effect: the file has no ${nane}; did you mean "name"?`,
		"topology.yaml:7:12: ${unknown} has no value, so it stays as written",
		"topology.yaml:8:36: ${HOME} has no value, so it stays as written",
	}, p.Warnings)
}

func TestPropertiesAsJavaEscapesThem(t *testing.T) {
	enter(t, `
{config: {k: "${k}"}, spouts: [{id: a, command: [x]}]}
-- p.properties --
k=\u00e9 \uD83D\uDE00 \\uD83D\\uDE00
`)
	p := load(t, flux.Options{Lookup: flux.LookupNothing, Filter: "p.properties"})

	assert.Equal(t, `é 😀 \uD83D\uDE00`, p.Topology.Config["k"])
}

func TestVariablesStayAsWritten(t *testing.T) {
	enter(t, `
config: {topology.environment: &all {V: 1.10, F: yes, Z: 010, H: ~, E: }}
spouts: [{id: a, command: [x], env: *all, config: {topology.environment: *all}}]
`)
	top := load(t, shapeOnly).Topology

	want := map[string]any{"V": "1.10", "F": "yes", "Z": "010", "H": "~", "E": ""}
	assert.Equal(t, want, top.Config[topology.KeyEnvironment])
	assert.Equal(t, want, top.Node("a").Config[topology.KeyEnvironment])
	assert.Equal(t, "~", top.Node("a").Component.(*shell.Cmd).Env["H"])
}

func TestUnsetVariable(t *testing.T) {
	enter(t, "config: {a: '${ENV-FLUX_UNSET}'}\nspouts: [{id: s, builtin: test-words}]")
	assert.Equal(t, "1:13: ${ENV-FLUX_UNSET} has no value; the environment has no FLUX_UNSET", mistakes(t, flux.Options{}))
	assert.Equal(t, "${ENV-FLUX_UNSET}", load(t, flux.Options{EnvFilter: true}).Topology.Config["a"])
}

func TestIncludes(t *testing.T) {
	dir := enter(t, `
includes: [{file: old/flux.yaml}, {file: /prod.yaml, resource: true, override: true}]
config: {a: top, b: top}
spouts: [{id: java, builtin: test-words}]
streams: [{from: java, to: b, grouping: {type: ALL}}]
-- old/flux.yaml --
name: old
includes: [{file: old/base.yaml}]
config: {a: old, c: old}
components: [{id: pool, className: com.example.Pool, constructorArgs: ["${url}"]}]
spouts: [{id: java, className: com.example.Spout, constructorArgs: [{ref: pool}]}]
bolts: [{id: b, command: [sh, b.sh]}]
streams: [{from: java, to: b}]
-- old/base.yaml --
config: {d: base}
-- old/resources/b.sh --
-- src/main/resources/prod.yaml --
config: {b: prod}
`)
	p := load(t, flux.Options{})

	assert.Equal(t, "old", p.Topology.Name)
	assert.Equal(t, topology.Config{"a": "top", "b": "prod", "c": "old", "d": "base"}, p.Topology.Config)
	assert.IsType(t, &builtin.TestWords{}, p.Topology.Node("java").Component)
	assert.Equal(t, filepath.Join(dir, "old/resources"), p.Topology.Node("b").Component.(*shell.Cmd).Dir)
	assert.Equal(t, topology.All, p.Topology.Node("b").Subscriptions()[0].Grouping.Type)
	assert.Len(t, p.Files, 4)
}

func TestBadIncludes(t *testing.T) {
	enter(t, `
includes: [{file: gone.yaml}, {file: loop.yaml}, {file: broken.yaml}]
streams: [{from: unseen, to: unseen}]
-- loop.yaml --
includes: [{file: topology.yaml}]
-- broken.yaml --
a: "
`)
	got := strings.Split(mistakes(t, flux.Options{}), "\n")
	require.Len(t, got, 3)
	assert.Contains(t, got[0], "broken.yaml:2:1: not valid YAML")
	assert.Equal(t, []string{"loop.yaml:1:19: topology.yaml includes itself", "1:19: there is no file gone.yaml"}, got[1:])
}

func TestPathsThatHoldNoTopology(t *testing.T) {
	enter(t, "-- a/one.yaml --\n-- b/pom.xml --\n-- c/config.json --\n{}\n-- T.java --\n-- bolt.py --\n-- list.yaml --\n[]\n-- x.yaml --\ncases: []\n")
	for path, want := range map[string]string{
		"gone":       "cannot read gone: no such file or directory",
		"a":          "name one of its files: a/one.yaml",
		"a/one.yaml": "a/one.yaml:1:1: the topology has no spout",
		"b":          "docs/from-java.md",
		"c":          "c/config.json:1:1: this is not the config.json of a streamparse project",
		"T.java":     "T.java needs a JVM",
		"bolt.py":    "bolt.py is a script, not a topology file",
		"x.yaml":     "x.yaml:1:1: this is a test file, not a topology; run it with stormhost test",
		"list.yaml":  "list.yaml:1:1: a topology file must be a map, not a list",
	} {
		_, err := flux.Load(t.Context(), path, flux.Options{})
		assert.ErrorContains(t, err, want)
	}
}
