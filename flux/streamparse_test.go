package flux_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stormhost/stormhost/flux"
	"github.com/stormhost/stormhost/internal/testenv"
	"github.com/stormhost/stormhost/runtime"
	"github.com/stormhost/stormhost/shell"
	"github.com/stormhost/stormhost/topology"
)

const sparseProject = `
-- config.json --
{
	"serializer": "msgpack",
	"topology_specs": "topologies/",
	"envs": {
		"dev": {"log": {"path": "logs", "level": "WARN"}, "options": {"a": "env", "b": "env", "c": "env",
			"topology.acker.executors": 8, "topology.multilang.serializer": "com.example.MessagePack"}},
		"prod": {"nimbus": "n:6627", "workers": ["w1", "w2"], "virtualenv_root": "/venvs", "options": {"topology.workers": 2}}
	}
}
-- topologies/old.clj --
-- topologies/__init__.py --
-- topologies/words.py --
from streamparse import Grouping, ShellBolt, Topology

from parts import Saver, Words

print("loading")


class Example(Topology):
    config = {"b": "class", "c": "class"}
    words = Words.spec(name="source")
    saver = Saver.spec(inputs={words["long"]: Grouping.fields("word")}, par={"dev": 2, "prod": 9}, config={"x": 1.0})
    other = ShellBolt.spec(command="sh", script="other.sh", inputs={words: Grouping.GLOBAL}, outputs=["y"])
-- src/other.sh --
-- src/parts.py --
import sys

from streamparse import Bolt, Spout, Stream


class Words(Spout):
    outputs = ["word", Stream(fields=["word", "length"], name="long")]
    done = False

    def next_tuple(self):
        if self.done:
            sys.exit(0)
        self.emit(["zebra", 5], stream="long")
        self.done = True


class Saver(Bolt):
    def process(self, tup):
        self.logger.warning("saw %s", tup.values.word)
`

func TestStreamparseProject(t *testing.T) {
	venv := testenv.Virtualenv(t)
	dir := enter(t, sparseProject)

	p := load(t, flux.Options{Python: venv, Environment: "dev", Config: topology.Config{"c": "flag"}})

	top := p.Topology
	assert.Equal(t, "words", top.Name)
	assert.Equal(t, topology.Config{
		"a": "env", "b": "class", "c": "flag", "pystorm.log.level": "warn", "pystorm.log.path": dir + "/src/logs",
		topology.KeyAckers: 1, topology.KeyWorkers: 1,
	}, top.Config)
	assert.Equal(t, map[string][]string{"default": {"word"}, "long": {"word", "length"}}, top.Node("source").Streams)
	saver := top.Node("saver")
	assert.Equal(t, 2, saver.Parallelism)
	assert.Equal(t, topology.Config{"x": 1.0}, saver.Config)
	assert.Equal(t, []topology.Input{{From: "source", Stream: "long", Grouping: topology.Grouping{Type: topology.Fields, Fields: []string{"word"}}}}, saver.Inputs)
	assert.Equal(t, &shell.Cmd{Args: []string{"sh", "other.sh"}, Dir: dir + "/src"}, top.Node("other").Component)
	assert.Equal(t, topology.Global, top.Node("other").Inputs[0].Grouping.Type)
	assert.Equal(t, []string{"importing topologies/words.py printed: loading"}, p.Warnings)

	top.Nodes, saver.Parallelism = top.Nodes[:2], 1
	require.NoError(t, runtime.Run(t.Context(), top))
	logs, err := filepath.Glob("src/logs/*saver*")
	require.NoError(t, err)
	require.Len(t, logs, 1)
	log, err := os.ReadFile(logs[0])
	require.NoError(t, err)
	assert.Contains(t, string(log), "saw zebra")
	assert.NoDirExists(t, "src/__pycache__")
}

func TestStreamparseLogFolderThatCannotBeMade(t *testing.T) {
	venv := testenv.Virtualenv(t)
	enter(t, sparseProject+"-- src/logs --\n")

	p := load(t, flux.Options{Python: venv, Environment: "dev"})

	assert.NotContains(t, p.Topology.Config, "pystorm.log.path")
	assert.Contains(t, p.Warnings[1], "/src/logs cannot be written to")
}

func TestStreamparseProjectForACluster(t *testing.T) {
	venv := testenv.Virtualenv(t)
	enter(t, sparseProject)

	p := load(t, flux.Options{Python: venv, Environment: "prod", Lookup: flux.LookupScripts})

	assert.Equal(t, &flux.Streamparse{
		Environment: "prod", Nimbus: "n:6627", Workers: []string{"w1", "w2"}, UseVirtualenv: true, VirtualenvRoot: "/venvs", VirtualenvName: "words",
	}, p.Streamparse)
	assert.Equal(t, 2, p.Topology.Config[topology.KeyWorkers])
	assert.Equal(t, 9, p.Topology.Node("saver").Parallelism)
	assert.Equal(t, []string{"streamparse_run", "-s json parts.Saver"}, p.Topology.Node("saver").Component.(*shell.Cmd).Args)
}

func TestStreamparseMistakes(t *testing.T) {
	venv := testenv.Virtualenv(t)
	enter(t, sparseProject+`
-- topologies/java.py --
from streamparse import JavaSpout, Topology

class Java(Topology):
    spout = JavaSpout.spec(full_class_name="com.example.Spout", args_list=["a", 1], outputs=["x"])
-- topologies/needy.py --
import needs
-- src/needs.py --

import absent_module
`)
	named := func(name string) string {
		return mistakes(t, flux.Options{Python: venv, Environment: "prod", Name: name})
	}
	assert.Equal(t, "config.json:4:2: choose one env with -e: dev, prod", mistakes(t, flux.Options{}))
	assert.Equal(t, "topologies: choose one topology with -n: java, needy, words", named(""))
	assert.Equal(t, `topologies: there is no topology named "word"; did you mean "words"?`, named("word"))
	assert.Regexp(t, `^topologies/old.clj needs a JVM; .*docs/from-java.md`, named("old"))
	assert.Regexp(t, `^topologies/java.py:4: the Java class com.example.Spout needs a JVM.*docs/from-java.md`, named("java"))
	assert.Equal(t, "src/needs.py:2: "+venv+"/bin/python has no module absent_module; install it there, or name another Python with --python", named("needy"))

	add(t, "-- config.json --\n{\n  \"envs\": {},\n}\n")
	assert.Contains(t, named(""), "config.json:3:1: not valid JSON")
}

func TestStreamparseProjectByOneOfItsFiles(t *testing.T) {
	venv := testenv.Virtualenv(t)
	enter(t, sparseProject+`
-- attic/words.py --
-- conf/staging.json --
{"envs": {"staging": {"workers": ["a"], "options": {"storm.workers.list": "b,c"}}}}
`)
	open := func(path, env string) (*flux.Project, error) {
		return flux.Load(t.Context(), path, flux.Options{Python: venv, Environment: env, ReadOnly: true})
	}

	p, err := open("topologies/words.py", "dev")
	require.NoError(t, err)
	assert.Equal(t, "words", p.Topology.Name)

	_, err = open("attic/words.py", "dev")
	require.ErrorContains(t, err, "attic/words.py is a script")

	p, err = open("conf/staging.json", "")
	require.NoError(t, err)
	assert.Equal(t, "staging", p.Streamparse.Environment)
	assert.Equal(t, []string{"b", "c"}, p.Streamparse.Workers)
}

func TestStreamparseSettingsAndDoubts(t *testing.T) {
	venv := testenv.Virtualenv(t)
	dir := enter(t, `
-- config.json --
{"envs": {"dev": {"log": {"max_bytes": "1000", "backup_count": 2}}}}
-- lib/parts.py --
from streamparse import BatchingBolt, Spout, TicklessBatchingBolt

class Source(Spout):
    outputs = ["n"]

class Sum(BatchingBolt):
    config = {"stormhost.stateless": True, "stormhost.acks": False}

class Save(TicklessBatchingBolt):
    pass
-- topologies/sums.py --
from streamparse import Topology
from parts import Save, Source, Sum

class First(Topology):
    source = Source.spec(config={"stormhost.activate": False})
    starved = Sum.spec(inputs=[source])
    ticked = Sum.spec(inputs=[source], config={"topology.tick.tuple.freq.secs": 1})
    tickless = Save.spec(inputs=[source])

class Second(Topology):
    source = Source.spec()
`)
	t.Setenv("PYTHONPATH", dir+"/lib")
	t.Setenv("PYTHONSAFEPATH", "1")

	p := load(t, flux.Options{Python: venv})

	assert.Equal(t, []string{
		"topologies/sums.py defines or imports the topologies First, Second; as with sparse, the first is taken",
		"config.json:1:40: max_bytes is not written as a whole number, so it is ignored, as sparse ignores it",
		`topologies/sums.py:6: "starved" is a BatchingBolt and gets no ticks, so it will never process a batch; set topology.tick.tuple.freq.secs in its config`,
	}, p.Warnings)
	assert.Equal(t, topology.Config{"pystorm.log.backup_count": 2, topology.KeyAckers: 1, topology.KeyWorkers: 1}, p.Topology.Config)
	assert.True(t, p.Topology.Node("starved").Stateless)
	assert.Equal(t, new(false), p.Topology.Node("starved").Acks)
	assert.Equal(t, shell.Off, p.Topology.Node("source").Component.(*shell.Cmd).Activate)

	p = load(t, flux.Options{Python: venv, Config: topology.Config{topology.KeyTickPeriod: 1}})
	assert.Len(t, p.Warnings, 2)
}

func TestSparseQuickstart(t *testing.T) {
	venv, stormhost := testenv.Virtualenv(t), testenv.Stormhost(t)
	enter(t, "")
	t.Setenv("LEIN_ROOT", "1") // sparse asks root for it, though quickstart runs no Leiningen.
	out, err := exec.CommandContext(t.Context(), venv+"/bin/sparse", "quickstart", "demo").CombinedOutput()
	require.NoError(t, err, "%s", out)

	run := exec.CommandContext(t.Context(), stormhost, "run", ".", "--max-tuples", "4000")
	run.Dir, run.Env = "demo", testenv.Environ("PATH="+venv+"/bin:"+os.Getenv("PATH"))
	out, err = run.CombinedOutput()

	require.NoError(t, err, "%s", out)
	assert.Regexp(t, `counted \[\d+,000\] words`, string(out))
}
