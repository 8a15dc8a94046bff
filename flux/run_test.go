package flux_test

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stormhost/stormhost/internal/testenv"
)

func TestExampleRunsOnEitherAdapter(t *testing.T) {
	testenv.Need(t, "node", "python3")
	const scripts = "../examples/flux/multilang/resources"
	count := func(t *testing.T, flags ...string) {
		args := []string{"run", "../examples/flux/report.yaml", "--filter", "../examples/flux/dev.properties", "--max-tuples", "3"}
		cmd := exec.CommandContext(t.Context(), testenv.Stormhost(t), append(args, flags...)...)
		var log strings.Builder
		cmd.Stderr = &log
		out, err := cmd.Output()
		require.NoError(t, err, log.String())
		assert.Equal(t, "bolt\t2\ncounts\t1\nlast\t1\nreads\t1\nsplits\t1\nspout\t1\nstream\t3\n", string(out))
	}

	t.Run("ours", func(t *testing.T) { count(t) })
	t.Run("Apache's", func(t *testing.T) {
		dir := t.TempDir()
		require.NoError(t, os.CopyFS(dir, os.DirFS(scripts)))
		require.NoError(t, os.CopyFS(dir, os.DirFS(testenv.ApacheAdapters(t))))
		count(t, "--resources", dir)
	})
}
