// Package release_test installs stormhost in each way that users can, and runs it
// from outside the checkout. Nothing is built with -trimpath, so every build shares
// the cache of the other tests.
package release_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stormhost/stormhost/internal/testenv"
)

const module = "github.com/stormhost/stormhost"

// A terminal runs commands in a folder, with extra environment variables.
type terminal struct {
	t   *testing.T
	dir string
	env []string
}

// elsewhere returns a terminal in an empty folder.
func elsewhere(t *testing.T, env ...string) terminal {
	t.Helper()
	if testing.Short() {
		t.Skip("builds stormhost")
	}
	testenv.Need(t, "git", "python3")
	return terminal{t, t.TempDir(), append(env, "CGO_ENABLED=0")}
}

func (term terminal) run(program string, args ...string) string {
	term.t.Helper()
	var stderr strings.Builder
	cmd := exec.CommandContext(term.t.Context(), program, args...)
	cmd.Dir, cmd.Env, cmd.Stderr = term.dir, testenv.Environ(term.env...), &stderr
	out, err := cmd.Output()
	require.NoError(term.t, err, "%s\n%s%s", cmd, out, &stderr)
	return strings.TrimSpace(string(out))
}

func (term terminal) path(parts ...string) string {
	return filepath.Join(term.dir, filepath.Join(parts...))
}

// countsWords checks an installed binary with a new project and with the example,
// which has no adapter of its own.
func (term terminal) countsWords(stormhost string) {
	term.t.Helper()
	term.run(stormhost, "init", "demo")
	assert.Contains(term.t, term.run(stormhost, "run", "demo"), "the\t4\n")
	require.NoError(term.t, os.CopyFS(term.path("example"), os.DirFS("../examples/python")))
	assert.Contains(term.t, term.run(stormhost, "run", "example/wordcount.yaml"), "topology\t2\n")
}

func checkout(t *testing.T) string {
	t.Helper()
	root, err := filepath.Abs("..")
	require.NoError(t, err)
	return root
}

// repository commits the working tree, as it is now, to a new repository, and
// returns that one's URL.
func repository(t *testing.T) string {
	t.Helper()
	term := elsewhere(t, "GIT_CONFIG_GLOBAL="+os.DevNull)
	term.run("git", "init", "--quiet")
	term.run("git", "--work-tree", checkout(t), "add", "--all")
	term.run("git", "-c", "user.name=test", "-c", "user.email=test@localhost", "commit", "--quiet", "--message", "Snapshot")
	return "file://" + term.dir
}
