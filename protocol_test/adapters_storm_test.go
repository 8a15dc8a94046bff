package protocol_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/stormhost/stormhost/internal/testenv"
	"github.com/stormhost/stormhost/resources"
)

func TestOurAdaptersRunOnApacheStorm(t *testing.T) {
	testenv.Need(t, "python3", "node", "ruby")
	scripts, results := t.TempDir(), t.TempDir()
	require.NoError(t, os.CopyFS(scripts, os.DirFS("testdata/adapters")))
	for _, name := range resources.Names() {
		source, _ := resources.Adapter(name)
		require.NoError(t, os.WriteFile(filepath.Join(scripts, name), source, 0o600))
	}

	storm := testenv.StartFlux(t, "testdata/adapters/flux.yaml", scripts, "RESULTS="+results)

	// Each spout makes a file once it has heard all its acks.
	acked := func() bool {
		files, _ := filepath.Glob(filepath.Join(results, "??"))
		select {
		case <-storm.Done():
			return true
		default:
			return len(files) == 3
		}
	}
	require.Eventually(t, acked, 3*time.Minute, 100*time.Millisecond)
	tuples, err := os.ReadFile(filepath.Join(results, "tuples"))
	require.NoError(t, err)
	counts := map[string]int{}
	for value := range strings.FieldsSeq(string(tuples)) {
		counts[value]++
	}
	// Tasks 2, 4 and 8 are ask-js, ask-rb and record.
	require.Equal(t, map[string]int{"é": 2400, "py": 800, "js": 800, "rb": 800, "[2]": 4800, "[4]": 4800, "[8]": 4800}, counts)
}
