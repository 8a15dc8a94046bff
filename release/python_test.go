package release_test

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stormhost/stormhost/internal/testenv"
)

// pipInstall installs into a new virtualenv, and returns the binary's path.
func (term terminal) pipInstall(args ...string) string {
	term.t.Helper()
	python := testenv.Python(term.t)
	term.run(python, "-m", "venv", "--without-pip", "venv")
	term.run(python, append([]string{"-m", "pip", "--python", term.path("venv", "bin", "python"), "install"}, args...)...)
	return term.path("venv", "bin", "stormhost")
}

func TestReleaseBuild(t *testing.T) {
	t.Parallel()
	term := elsewhere(t)
	built := strings.Split(term.run(testenv.Python(t), filepath.Join(checkout(t), "release", "build.py"),
		"--target", runtime.GOOS+"/"+runtime.GOARCH, "--keep-paths", "--out", term.dir), "\n")
	require.Len(t, built, 2)
	wheel, archive := built[0], built[1]

	t.Run("wheel", func(t *testing.T) {
		term := elsewhere(t)
		stormhost := term.pipInstall("--no-index", wheel)
		term.countsWords(stormhost)

		version := strings.Split(filepath.Base(wheel), "-")[1]
		assert.Contains(t, term.run(stormhost, "version"), "stormhost v"+version+" ")
		installed, err := filepath.Glob(term.path("venv", "lib", "*", "site-packages", "*"))
		require.NoError(t, err)
		require.Len(t, installed, 1, "the wheel holds no module, least of all storm")
		assert.Equal(t, "stormhost-"+version+".dist-info", filepath.Base(installed[0]))
	})

	t.Run("archive", func(t *testing.T) {
		term := elsewhere(t)
		term.run("tar", "-xzf", archive, "--strip-components", "1")
		term.countsWords(term.path("stormhost"))
		assert.FileExists(t, term.path("LICENSE"))
	})

	sums, err := os.ReadFile(term.path("SHA256SUMS"))
	require.NoError(t, err)
	for _, path := range built {
		data, err := os.ReadFile(path)
		require.NoError(t, err)
		assert.Contains(t, string(sums), fmt.Sprintf("%x  %s\n", sha256.Sum256(data), filepath.Base(path)))
	}
}

func TestPipInstallFromGit(t *testing.T) {
	t.Parallel()
	term := elsewhere(t)
	term.countsWords(term.pipInstall("git+" + repository(t)))
}
