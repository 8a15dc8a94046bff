package testenv

import (
	"errors"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestCachedInstallsOnceAndRetriesAfterFailure(t *testing.T) {
	t.Setenv("HOME", t.TempDir())
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	_, err := cached("tool", nil, func(dir string) error {
		return errors.Join(os.WriteFile(filepath.Join(dir, "half"), nil, 0o644), errors.New("no network"))
	})
	require.ErrorIs(t, err, ErrUnavailable)

	var installs atomic.Int32
	var callers sync.WaitGroup
	for range 8 {
		callers.Go(func() {
			dir, err := cached("tool", nil, func(string) error { installs.Add(1); return nil })
			assert.NoError(t, err)
			assert.NoFileExists(t, filepath.Join(dir, "half"))
		})
	}
	callers.Wait()
	require.EqualValues(t, 1, installs.Load())
}

func TestEnvironLeavesPythonBuffered(t *testing.T) {
	t.Setenv(unbuffered, "1")
	cmd := exec.Command("sh", "-c", `command -v python3; echo "${PYTHONUNBUFFERED-unset}"`)
	want := filepath.Join(filepath.Dir(Python(t)), "python3") + "\nunset\n"
	cmd.Env = Environ()
	out, err := cmd.Output()
	require.NoError(t, err)
	require.Equal(t, want, string(out))
}

func TestAdaptersLoad(t *testing.T) {
	for _, name := range []string{"storm.py", "storm.js", "storm.rb"} {
		require.FileExists(t, filepath.Join(ApacheAdapters(t), name))
	}
	require.NoError(t, run("", filepath.Join(Virtualenv(t), "bin", "python"), "-c", "import pystorm, streamparse"))
	require.NoError(t, run(NodeModules(t), "node", "-e", "require('node-storm')"))
}

func TestIsolatedHasItsOwnLoopback(t *testing.T) {
	if !Isolated(t) {
		return
	}
	require.Equal(t, 1, os.Getppid())
	interfaces, err := net.Interfaces()
	require.NoError(t, err)
	for _, each := range interfaces {
		require.Equal(t, each.Flags&net.FlagLoopback != 0, each.Flags&net.FlagUp != 0, each.Name)
	}
}
