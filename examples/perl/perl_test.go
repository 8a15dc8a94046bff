// Package perl_test tests the Perl adapter.
package perl_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/stormhost/stormhost/conformance"
	"github.com/stormhost/stormhost/internal/testenv"
	"github.com/stormhost/stormhost/shell"
)

func TestTheAdapterConforms(t *testing.T) {
	testenv.Need(t, "perl")
	for kind, opts := range map[string]conformance.Options{
		"bolt":  {KnownFailing: []string{"value/float"}}, // Perl has no 1.0 apart from 1.
		"spout": {Spout: true},
	} {
		opts.Reference, opts.Strict = true, true
		report, err := conformance.Check(t.Context(), shell.Command("perl", "reference.pl", kind), opts)
		require.NoError(t, err)
		require.NoError(t, report.Err())
	}
}

func TestWordcount(t *testing.T) {
	testenv.Need(t, "perl")
	input := filepath.Join(t.TempDir(), "input.txt")
	require.NoError(t, os.WriteFile(input, []byte("été 2 b\nb été\n"), 0o600))
	out, err := exec.Command(testenv.Stormhost(t), "run", "--strict", "wordcount.yaml", "--set", "input="+input).Output()
	require.NoError(t, err)
	require.ElementsMatch(t, []string{"2\t1\n", "b\t2\n", "été\t2\n"}, slices.Collect(strings.Lines(string(out))))
}
