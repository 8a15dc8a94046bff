package release_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stormhost/stormhost/internal/testenv"
)

func TestGoInstallFromGit(t *testing.T) {
	t.Parallel()
	term := elsewhere(t,
		"GOPRIVATE="+module, "GIT_ALLOW_PROTOCOL=file", "GIT_CONFIG_COUNT=1",
		"GIT_CONFIG_KEY_0=url."+repository(t)+".insteadOf", "GIT_CONFIG_VALUE_0=https://"+module)
	term.env = append(term.env, "GOBIN="+term.dir, "GOFLAGS=-modcacherw")
	forgetSnapshot(term)

	term.run("go", "install", module+"/cmd/stormhost@latest")
	term.countsWords(term.path("stormhost"))
	assert.Contains(t, term.run(term.path("stormhost"), "version"), "stormhost v0.0.0-")
}

// forgetSnapshot removes, when the test ends, the versions of stormhost that it
// has added to the module cache. A cache of its own would recompile every dependency.
func forgetSnapshot(term terminal) {
	cache := term.run("go", "env", "GOMODCACHE")
	list := func() (paths []string) {
		for _, pattern := range []string{module + "@*", "cache/download/" + module + "/@v/*"} {
			found, err := filepath.Glob(filepath.Join(cache, pattern))
			require.NoError(term.t, err)
			paths = append(paths, found...)
		}
		return paths
	}
	before := list()
	term.t.Cleanup(func() {
		for _, path := range list() {
			if !slices.Contains(before, path) {
				assert.NoError(term.t, os.RemoveAll(path))
			}
		}
	})
}

func TestAnotherModuleEmbedsTheHost(t *testing.T) {
	t.Parallel()
	term := elsewhere(t)
	require.NoError(t, os.CopyFS(term.dir, os.DirFS("../examples/go/wordcount")))
	term.run("go", "mod", "init", "example.com/wordcount")
	term.run("go", "mod", "edit", "-require", module+"@v0.0.0", "-replace", module+"="+checkout(t))
	term.run("go", "build", "-mod=mod")

	table := term.run(term.path("wordcount"), filepath.Join(checkout(t), "examples", "python", "sentences.txt"))
	assert.Contains(t, table, "topology\t2\n")
}

func TestNewGoProject(t *testing.T) {
	t.Parallel()
	term, stormhost := elsewhere(t), testenv.Stormhost(t)
	term.run(stormhost, "init", "--lang", "go", ".")
	assert.Contains(t, term.run(stormhost, "run", "."), "the\t4\n")
	assert.Equal(t, "3 passed, 0 failed", term.run(stormhost, "test", "."))
	term.run(stormhost, "check", "bolt", "--input", `["a b"]`, "--", "go", "run", ".")
}

func TestEmbeddingLinksNothingOptional(t *testing.T) {
	term := terminal{t: t, dir: checkout(t)}
	linked := term.run("go", "list", "-deps", "./runtime", "./shell", "./topology", "./builtin", "./flux", "./stormtest")
	require.Contains(t, linked, module+"/multilang")
	for pkg := range strings.Lines(linked) {
		assert.NotRegexp(t, `franz-go|kafka|thrift|nimbus|prometheus|spf13|x/term|charmbracelet|internal/monitor`, pkg)
	}
}
