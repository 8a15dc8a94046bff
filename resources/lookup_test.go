package resources_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/stormhost/stormhost/internal/testenv"
	"github.com/stormhost/stormhost/resources"
)

func TestLookup(t *testing.T) {
	const (
		askPython = "import storm\nprint('ours' if hasattr(storm, 'finish') else storm.WHO)"
		askNode   = "const storm = require(%s); console.log(storm.Spout ? 'ours' : storm.who)"
		askRuby   = "%s\nputs defined?(Storm::Spout) ? 'ours' : WHO"
		addSite   = "import site; site.addsitedir('site')\n"
	)
	type files = map[string]string
	tests := []struct {
		name, ext, script string
		files, env        files
		want              string
	}{
		{"none of its own", "py", askPython, nil, nil, "ours"},
		{"its own", "py", askPython, files{"storm.py": "WHO = 'own'"}, nil, "own"},
		{"on its PYTHONPATH", "py", askPython, files{"lib/storm.py": "WHO = 'lib'"}, files{"PYTHONPATH": "lib"}, "lib"},
		{"installed", "py", addSite + askPython, files{"site/storm.py": "WHO = 'site'\nclass BasicBolt: pass"}, nil, "site"},
		{"installed package", "py", addSite + askPython, files{
			"site/storm/__init__.py": "from .core import *", "site/storm/core.py": "WHO = 'package'  # pidDir",
		}, nil, "package"},
		{"ORM installed", "py", addSite + askPython + "\nfrom storm.locals import Store\nprint(Store)", files{
			"site/storm/__init__.py": "version = '1.0'", "site/storm/locals.py": "from storm import version as Store",
		}, nil, "ours\n1.0"},
		{"import star", "py", "from storm import *\nprint(json.dumps(1), traceback.__name__, os.sep, deque(), sys.flags.debug)", nil, nil, "1 traceback / deque([]) 0"},

		{"relative", "js", fmt.Sprintf(askNode, "'./storm'"), nil, nil, "ours"},
		{"with extension", "js", fmt.Sprintf(askNode, "'./storm.js'"), nil, nil, "ours"},
		{"bare", "js", fmt.Sprintf(askNode, "'storm'"), nil, nil, "ours"},
		{"absolute", "js", fmt.Sprintf(askNode, "__dirname + '/storm'"), nil, nil, "ours"},
		{"its own", "js", fmt.Sprintf(askNode, "'./storm'"), files{"storm.js": "exports.who = 'own'"}, nil, "own"},
		{"ES module", "js", "import { Spout } from './storm.js'; import storm from 'storm'; console.log(Spout === storm.Spout)", nil, nil, "true"},
		{"ES module with its own", "js", "import { who } from './storm.js'; console.log(who)", files{"storm.js": "export const who = 'own'"}, nil, "own"},
		{"its own is broken", "js", "try { require('./storm') } catch (e) { console.log(e.code) }", files{"storm.js": "require('gone')"}, nil, "MODULE_NOT_FOUND"},
		{"its own options", "js", "require('storm'); console.log(process.title)", nil, files{"NODE_OPTIONS": "--title=mine"}, "mine"},

		{"relative", "rb", fmt.Sprintf(askRuby, `require "./storm"`), nil, nil, "ours"},
		{"bare", "rb", fmt.Sprintf(askRuby, `require "storm"`), nil, nil, "ours"},
		{"require_relative", "rb", fmt.Sprintf(askRuby, `require_relative "storm"`), nil, nil, "ours"},
		{"expanded", "rb", fmt.Sprintf(askRuby, `require File.expand_path("storm.rb", __dir__)`), nil, nil, "ours"},
		{"its own", "rb", fmt.Sprintf(askRuby, `require "./storm"`), files{"storm.rb": "WHO = 'own'"}, nil, "own"},
		{"other files", "rb", fmt.Sprintf(askRuby, `require_relative "lib/a"`), files{"lib/a.rb": `require_relative "b"`, "lib/b.rb": "WHO = 'b'"}, nil, "b"},
		{"its own is broken", "rb", "begin; require './storm'; rescue LoadError => e; puts e.path; end", files{"storm.rb": "require 'gone'"}, nil, "gone"},
		{"its own options", "rb", "require 'storm'; puts $VERBOSE", nil, files{"RUBYOPT": "-w"}, "true"},
	}
	for _, test := range tests {
		t.Run(test.ext+"/"+test.name, func(t *testing.T) {
			t.Parallel()
			program := interpreters[test.ext]
			testenv.Need(t, program)
			dir := t.TempDir()
			writeFiles(t, dir, test.files)
			writeFiles(t, dir, files{"main." + test.ext: test.script})
			before := listFiles(t, dir)

			cmd := exec.CommandContext(t.Context(), program, "main."+test.ext)
			cmd.Dir, cmd.Env = dir, installed(t, test.env)
			out, err := cmd.CombinedOutput()

			require.NoError(t, err, string(out))
			require.Equal(t, test.want+"\n", string(out))
			require.Equal(t, before, listFiles(t, dir))
		})
	}
}

func TestAdapterWorksAloneBesideAScript(t *testing.T) {
	for _, name := range resources.Names() {
		t.Run(name, func(t *testing.T) {
			ext := strings.TrimPrefix(name, "storm.")
			testenv.Need(t, interpreters[ext])
			adapter, ok := resources.Adapter(name)
			require.True(t, ok)
			script, err := os.ReadFile("testdata/scenarios." + ext)
			require.NoError(t, err)
			dir := t.TempDir()
			writeFiles(t, dir, map[string]string{name: string(adapter), "main." + ext: string(script)})

			cmd := exec.CommandContext(t.Context(), interpreters[ext], "main."+ext, "Echo")
			cmd.Dir, cmd.Env = dir, testenv.Environ()
			cmd.Stdin = strings.NewReader(framed(`{"pidDir":".","conf":{},"context":{}}`, input(1)))
			frames, err := os.Create(filepath.Join(dir, "frames"))
			require.NoError(t, err)
			defer frames.Close()
			var log strings.Builder
			cmd.Stdout, cmd.Stderr = frames, &log // a file and a pipe, as in `bolt <in >out | less`

			require.NoError(t, cmd.Run(), &log)
			out, err := os.ReadFile(frames.Name())
			require.NoError(t, err)
			require.Contains(t, string(out), framed(acked(1)))
		})
	}
}

func TestCompiledAdapterIsCachedButNeverNeeded(t *testing.T) {
	testenv.Need(t, "python3")
	home := t.TempDir()
	imports := func(home string) {
		t.Helper()
		cmd := exec.CommandContext(t.Context(), "python3", "-c", "import storm; assert storm.emit.__code__.co_filename == storm.__file__")
		cmd.Dir, cmd.Env = t.TempDir(), append(installed(t, nil), "XDG_CACHE_HOME="+home)
		out, err := cmd.CombinedOutput()
		require.NoError(t, err, string(out))
	}
	imports(home)
	cached, err := filepath.Glob(filepath.Join(home, "stormhost", "*"))
	require.NoError(t, err)
	require.Len(t, cached, 1)
	first, err := os.Stat(cached[0])
	require.NoError(t, err)

	imports(home)
	second, err := os.Stat(cached[0])
	require.NoError(t, err)
	require.True(t, os.SameFile(first, second), "it was compiled again")

	for _, size := range []int64{first.Size() - 100, 100} {
		require.NoError(t, os.Truncate(cached[0], size))
		imports(home)
	}
	imports(cached[0]) // no folder can be made there
}

func TestInstallRefusesAFolderThatNoSearchPathCanName(t *testing.T) {
	require.ErrorContains(t, resources.Install(filepath.Join(t.TempDir(), "a:b")), "search path")
}

func TestAdapterKnowsOnlyTheAdapters(t *testing.T) {
	_, ok := resources.Adapter("loaders/node.js")
	require.False(t, ok)
}

func writeFiles(t *testing.T, dir string, files map[string]string) {
	for name, content := range files {
		path := filepath.Join(dir, name)
		require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
		require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
	}
}

func listFiles(t *testing.T, dir string) (paths []string) {
	require.NoError(t, filepath.WalkDir(dir, func(path string, _ os.DirEntry, err error) error {
		paths = append(paths, path)
		return err
	}))
	return paths
}
