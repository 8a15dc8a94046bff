package nimbus

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"io/fs"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stormhost/stormhost/internal/testenv"
	"github.com/stormhost/stormhost/shell"
	"github.com/stormhost/stormhost/topology"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// writeTree makes executables of the files that start with #!.
func writeTree(t *testing.T, files map[string]string) string {
	t.Helper()
	dir := resolve(t.TempDir())
	for name, content := range files {
		file, mode := filepath.Join(dir, name), os.FileMode(0o644)
		if strings.HasPrefix(content, "#!") {
			mode = 0o755
		}
		require.NoError(t, os.MkdirAll(filepath.Dir(file), 0o755))
		require.NoError(t, os.WriteFile(file, []byte(content), mode))
	}
	return dir
}

// pipeline has a spout, and a bolt with the given command.
func pipeline(dir string, args ...string) *topology.Topology {
	t := topology.New("test")
	t.Spout("spout", &shell.Cmd{Args: []string{"true"}, Dir: dir}).Outputs("a", "b")
	t.Bolt("bolt", &shell.Cmd{Args: args, Dir: dir}).Shuffle("spout")
	return t
}

func boltCmd(t *topology.Topology) *shell.Cmd { return t.Node("bolt").Component.(*shell.Cmd) }

func mustPack(t *testing.T, topo *topology.Topology, opts Options) *Bundle {
	t.Helper()
	bundle, err := Pack(topo, opts)
	require.NoError(t, err)
	return bundle
}

func userFiles(b *Bundle) (names []string) {
	for _, file := range b.Files {
		if !strings.HasPrefix(file.Name, ownFolder) {
			names = append(names, file.Name)
		}
	}
	return names
}

// launch unpacks the jar and starts the bolt as Storm does, and returns its output.
func launch(t *testing.T, b *Bundle, env ...string) string {
	t.Helper()
	var jar bytes.Buffer
	require.NoError(t, b.WriteJar(&jar))
	archive, err := zip.NewReader(bytes.NewReader(jar.Bytes()), int64(jar.Len()))
	require.NoError(t, err)
	resources, err := fs.Sub(archive, "resources")
	require.NoError(t, err)
	dir := filepath.Join(t.TempDir(), "a node's $folder")
	require.NoError(t, os.CopyFS(dir, resources))

	spec := b.spec.Bolts["bolt"].Object.Shell
	cmd := exec.CommandContext(t.Context(), spec.Program, spec.Argument)
	cmd.Dir, cmd.Env = dir, testenv.Environ(env...)
	out, err := cmd.CombinedOutput()
	require.NoError(t, err, "%s", out)
	return string(out)
}

func TestTheJarLeavesOutWhatIsPrivateOrLocal(t *testing.T) {
	dir := writeTree(t, map[string]string{
		"bolt.py": "", "lib/words.txt": "", "node_modules/x/index.js": "", "env/real_package.py": "", ".wanted": "",
		".git/config": "", ".env": "", "lib/.env.prod": "", "Prod.ENV": "", "lib/__pycache__/a.pyc": "",
		"any-name/pyvenv.cfg": "", "any-name/lib/x.py": "", "conda/conda-meta/history": "", "topology.yaml": "",
	})
	link(t, dir, map[string]string{"linked.py": "bolt.py", "lib/loop": "..", "dangling": "nowhere", "alias.yaml": "topology.yaml"})
	topo := pipeline(dir, "python3", "bolt.py")
	opts := Options{Include: []string{dir + "/.wanted"}, Exclude: []string{dir + "/topology.yaml"}}
	require.NoError(t, mustPack(t, topo, opts).SaveJar(dir+"/earlier.jar"))

	bundle := mustPack(t, topo, opts)

	assert.Equal(t, []string{".wanted", "bolt.py", "env/real_package.py", "lib/words.txt", "linked.py", "node_modules/x/index.js"}, userFiles(bundle))
	assert.Contains(t, bundle.LeftOut, dir+"/any-name")
	assert.NotContains(t, bundle.LeftOut, dir+"/.wanted")
	assert.ErrorContains(t, bundle.SaveJar(dir+"/bolt.py"), "not a jar that stormhost wrote")
}

func link(t *testing.T, dir string, links map[string]string) {
	t.Helper()
	for name, target := range links {
		require.NoError(t, os.Symlink(target, filepath.Join(dir, name)))
	}
}

func TestSecretsStayBehindAndAreNamed(t *testing.T) {
	const key = "-----BEGIN RSA PRIVATE KEY-----"
	dir := writeTree(t, map[string]string{
		"bolt.py": "MARK = '" + key + "'", "ca.pem": "-----BEGIN CERTIFICATE-----", "settings.yaml": "limit: 1", "my.env.py": "",
		"id_rsa": key, "client.pem": key, "account.json": `{"key": "` + key, "store.P12": "", "app.env.production": "", ".env": "",
		"prod.yaml": "name: a\r\nspouts:\r\n", "flux.yml": "components: [{className: org.apache.storm.X}]", "a.yaml~": "", "a.bak": "",
	})
	bundle := mustPack(t, pipeline(dir, "python3", "bolt.py"), Options{Include: []string{dir + "/client.pem"}})

	assert.Equal(t, []string{"bolt.py", "ca.pem", "client.pem", "my.env.py", "settings.yaml"}, userFiles(bundle))
	assert.Equal(t, "left out as secret, unless you include it: .env, account.json, app.env.production, id_rsa, store.P12",
		strings.ReplaceAll(strings.Join(bundle.Notes, "\n"), dir+"/", ""))
}

func TestLinksAreFollowedOnlyToWhatIsShipped(t *testing.T) {
	root := writeTree(t, map[string]string{
		"app/lib/a.py": "", "app/.env": "", "app/.git/config": "", "app/notes/today": "",
		"home/diary": "", "shared/bolt.py": "", "shared/other.py": "", "models/m.bin": "",
	})
	link(t, root+"/app", map[string]string{
		"inside": "lib", "bolt.py": "../shared/bolt.py", "models": "../models",
		"home": "../home", "up": "..", "diary": root + "/home/diary", "settings": ".env", "remote": ".git/config", "note": "notes/today", "self": "self",
	})
	opts := Options{Include: []string{root + "/app/models"}, Exclude: []string{root + "/app/notes"}}
	bundle := mustPack(t, pipeline(root+"/app", "python3", "bolt.py"), opts)

	assert.Equal(t, []string{"bolt.py", "inside/a.py", "lib/a.py", "models/m.bin"}, userFiles(bundle))
	assert.Regexp(t, `a link to what is not shipped.*/app/diary, .*/app/home, .*, and 1 more$`, bundle.Notes[1])

	t.Setenv("HOME", root+"/home")
	_, err := Pack(pipeline(root+"/app/home", "cat"), Options{})
	assert.ErrorContains(t, err, "would hold all of "+root+"/home")
	_, err = Pack(pipeline(root+"/app", "cat", "settings"), Options{})
	assert.ErrorContains(t, err, "names settings, which is left out")
}

func TestNothingExcludedIsShippedBecauseItIsNamed(t *testing.T) {
	root := writeTree(t, map[string]string{"app/x": "", "data/a.txt": "", "tool": "#!"})
	for _, exclude := range []string{"/data", "/data/a.txt"} {
		opts := Options{Exclude: []string{root + exclude}}
		topo := pipeline(root+"/app", "cat", "--from=../data/a.txt")
		_, err := Pack(topo, opts)
		assert.ErrorContains(t, err, "names ../data/a.txt, which is left out")

		topo.Node("bolt").Component = topology.Func(nil)
		opts.StandIn = func(*topology.Node) (*Program, error) {
			return &Program{Path: root + "/tool", Files: map[string]string{"a": root + "/data/a.txt"}}, nil
		}
		_, err = Pack(topo, opts)
		assert.ErrorContains(t, err, "a.txt, which is kept out")
	}
	bundle := mustPack(t, pipeline(root+"/app", "echo", "started"), Options{Exclude: []string{root + "/app"}})
	assert.Empty(t, userFiles(bundle))
	assert.Equal(t, "started\n", launch(t, bundle))
}

func TestAProjectBehindALinkKeepsItsOwnParent(t *testing.T) {
	root := writeTree(t, map[string]string{
		"v2/app/tool": "#!/bin/sh\ncat \"${1#--in=}\" \"$2\"/b; ls -d out/new", "v2/app/more/b": "b ", "v2/a": "right ", "a": "wrong ",
	})
	require.NoError(t, os.MkdirAll(root+"/v2/app/out/new", 0o755))
	link(t, root, map[string]string{"current": "v2/app"})
	bundle := mustPack(t, pipeline(root+"/current", "./tool", "--in=../a", root+"/current/more"), Options{})

	assert.Equal(t, "./tool --in=../a ./more", bundle.Commands["bolt"])
	assert.Equal(t, "right b out/new\n", launch(t, bundle))
}

func TestWhatAChildWillMissIsNoted(t *testing.T) {
	root := writeTree(t, map[string]string{"app/données": "", "lib/a.rb": "", "packages/b.py": ""})
	topo := pipeline(root+"/app", "ruby", "-I../lib", "-e", "1", ".")
	boltCmd(topo).Env = map[string]string{"PYTHONPATH": ".:../packages"}

	assert.Equal(t, []string{
		`bolt "bolt" names ../lib, which is not shipped unless you include it`,
		`bolt "bolt" names ../packages, which is not shipped unless you include it`,
		"a Supervisor without a UTF-8 locale spoils a name that is not ASCII: données",
	}, mustPack(t, topo, Options{}).Notes)
}

func TestWordsAndVariablesReachTheChildUnchanged(t *testing.T) {
	const odd = "it's \"$HOME\" `id` \\ \n*"
	dir := writeTree(t, map[string]string{"-my tool": "#!/bin/sh\nprintf '%s|' \"$@\" \"$ODD\" \"${PATH##*:}\""})
	topo := pipeline(dir, "./-my tool", odd, "")
	boltCmd(topo).Env = map[string]string{"ODD": odd, "PATH": "/last"}

	assert.Equal(t, odd+"||"+odd+"|/last|", launch(t, mustPack(t, topo, Options{})))
}

func TestPathsMeanTheSameOnTheNode(t *testing.T) {
	root := writeTree(t, map[string]string{
		"app/own.txt": "own ", "data/words.txt": "words", "data/unrelated.txt": "", "private.txt": "",
		"shared/helper.py": "import sys\nfor name in sys.argv[1:]: print(open(name).read(), end='')",
		"shared/bolt.py":   "import helper",
	})
	bundle := mustPack(t, pipeline(root+"/app", "python", "../shared/bolt.py", root+"/app/own.txt", "../data/words.txt"), Options{})

	assert.Equal(t, []string{"app/own.txt", "data/words.txt", "shared/bolt.py", "shared/helper.py"}, userFiles(bundle))
	assert.Equal(t, "python ../shared/bolt.py ./own.txt ../data/words.txt", bundle.Commands["bolt"])
	assert.Equal(t, "own words", launch(t, bundle))
}

func TestChildrenFindOurAdaptersUnlessTheyHaveTheirOwn(t *testing.T) {
	for program, script := range map[string]string{
		"python3": "import os, storm\nprint(storm.__file__, os.environ['PYTHONPATH'])",
		"node":    "console.log(require.resolve('./storm'))",
		"ruby":    "require './storm'\nputs $LOADED_FEATURES.grep(/storm.rb/)",
	} {
		t.Run(program, func(t *testing.T) {
			testenv.Need(t, program)
			bundle := mustPack(t, pipeline(writeTree(t, map[string]string{"bolt": script}), program, "bolt"), Options{})
			out := launch(t, bundle, "PYTHONPATH=/theirs")
			assert.Contains(t, out, adapterFolder+"/storm.")
			assert.Equal(t, program == "python3", strings.Contains(out, " /theirs:"))
		})
	}
	own := writeTree(t, map[string]string{"bolt.py": "import storm", "storm.py": "print('mine')"})
	assert.Equal(t, "mine\n", launch(t, mustPack(t, pipeline(own, "python3", "bolt.py"), Options{})))
}

func TestAStandInStartsAmongItsFiles(t *testing.T) {
	dir := writeTree(t, map[string]string{"tool": "#!/bin/sh\ncat \"$@\"", "local": "copied "})
	topo := pipeline(t.TempDir(), "unused")
	topo.Node("bolt").Component = topology.Func(nil)
	bundle := mustPack(t, topo, Options{StandIn: func(*topology.Node) (*Program, error) {
		return &Program{
			Path: dir + "/tool", Args: []string{"in/a", "b"},
			Files: map[string]string{"in/a": dir + "/local"}, Data: map[string][]byte{"b": []byte("given")},
		}, nil
	}})
	assert.Equal(t, "copied given", launch(t, bundle))
}

func TestConfigIsSaidAsStormWantsIt(t *testing.T) {
	topo := pipeline(t.TempDir(), "cat")
	topo.Config = topology.Config{
		topology.KeyWorkers: 5, topology.KeyAckers: 2.0, topology.KeyMaxSpoutPending: 0, "own.float": 2.0,
		topology.KeyEnvironment: map[string]int{"N": 1}, keyKryoRegister: []string{"my.Class"},
	}
	topo.Node("bolt").Config = topology.Config{topology.KeySubprocessTimeout: 90, topology.KeyTickPeriod: 0}

	bundle := mustPack(t, topo, Options{Workers: 2})

	var conf map[string]json.RawMessage
	require.NoError(t, json.Unmarshal([]byte(bundle.Config()), &conf))
	for key, want := range map[string]string{
		topology.KeyWorkers: "2", topology.KeyAckers: "2", topology.KeyMaxSpoutPending: "", "own.float": "2.0",
		topology.KeyEnvironment: `{"N":"1"}`, topology.KeySubprocessTimeout: "90", keySampleRate: "1",
	} {
		assert.Equal(t, want, string(conf[key]), key)
	}
	assert.Regexp(t, `^\["my.Class",.*BigDecimal`, string(conf[keyKryoRegister]))
	assert.Contains(t, bundle.spec.Bolts["bolt"].Common.Conf, `"topology.tick.tuple.freq.secs":null`)
	assert.Equal(t, 5, topo.Config[topology.KeyWorkers], "the caller's topology")
}

func TestANodesOwnConfigMeansWhatItDoesHere(t *testing.T) {
	topo := pipeline(t.TempDir(), "sh", "-c", `printf "$A $B"`)
	topo.Config = topology.Config{topology.KeyWorkerTimeout: 120, "table": "words"}
	topo.Node("bolt").Config = topology.Config{
		topology.KeySubprocessTimeout: 60, "table": nil, topology.KeyEnvironment: map[string]any{"A": 1, "B": "common"},
	}
	boltCmd(topo).Env = map[string]string{"B": "own"}

	bundle := mustPack(t, topo, Options{})
	assert.Equal(t, "1 own", launch(t, bundle))
	assert.NotContains(t, bundle.Config(), topology.KeySubprocessTimeout, "the spout has 120 s")
	assert.NotContains(t, bundle.spec.Bolts["bolt"].Common.Conf, "table", "a null would hide the topology's")

	topo.Node("spout").Config[topology.KeyWorkerTimeout] = 200
	assert.Contains(t, mustPack(t, topo, Options{}).Config(), `"topology.subprocess.timeout.secs":200`)
}

func TestPackRefusesWhatStormCannotRun(t *testing.T) {
	self, err := os.Executable()
	require.NoError(t, err)
	dir := writeTree(t, map[string]string{".venv/bin/python": "#!", "sub/x": ""})
	require.NoError(t, os.Symlink(self, dir+"/go-bolt"))
	huge := t.TempDir()
	require.NoError(t, os.WriteFile(huge+"/sparse", nil, 0o644))
	require.NoError(t, os.Truncate(huge+"/sparse", maxJarSize+1))
	t.Setenv("HOME", t.TempDir())

	type T = *topology.Topology
	group := func(g topology.Grouping) func(T) { return func(t T) { t.Node("bolt").Inputs[0].Grouping = g } }
	for want, change := range map[string]func(T){
		"call shell.Serve":          func(t T) { t.Node("bolt").Component = topology.Func(nil) },
		"DIRECT grouping":           group(topology.Grouping{Type: topology.Direct}),
		"CUSTOM grouping":           group(topology.Grouping{Type: topology.Custom, Choose: func(topology.Tuple, []int) []int { return nil }}),
		`the first field, "a"`:      group(topology.Grouping{Type: topology.PartialKey, Fields: []string{"b"}}),
		"it does not ack":           func(t T) { t.Node("bolt").Acks = new(false) },
		"ignores a bolt's own":      func(t T) { t.Node("bolt").Config[topology.KeyEnableTimeouts] = false },
		"always sends them":         func(t T) { boltCmd(t).Heartbeats = shell.Off },
		"always sends activate":     func(t T) { t.Node("spout").Component.(*shell.Cmd).Activate = shell.Off },
		`"word count" needs`:        func(t T) { t.Name = "word count" },
		`"v1.2" needs`:              func(t T) { t.Name = "v1.2" },
		"NaN":                       func(t T) { t.Config["x"] = math.NaN() },
		"Nimbus accepts 1 MiB":      func(t T) { t.Node("bolt").Config["x"] = strings.Repeat("x", 1<<20) },
		`environment has "a b"`:     func(t T) { boltCmd(t).Env = map[string]string{"a b": ""} },
		"names .venv/bin/python":    func(t T) { boltCmd(t).Args = []string{".venv/bin/python"} },
		"names ../.venv/bin/python": func(t T) { boltCmd(t).Dir, boltCmd(t).Args = dir+"/sub", []string{"../.venv/bin/python"} },
		"the nodes are plan9/arm":   func(t T) { boltCmd(t).Args = []string{"./go-bolt"} },
		"a folder of their own":     func(t T) { boltCmd(t).Dir = os.Getenv("HOME") },
		"passes its limit":          func(t T) { boltCmd(t).Dir = huge },
		"no spout or bolt named":    func(t T) { t.Node("bolt").Inputs[0].From = "nobody" },
	} {
		topo := pipeline(dir, "cat")
		change(topo)
		_, err := Pack(topo, Options{Platform: "plan9/arm"})
		assert.ErrorContains(t, err, want)
	}
}
