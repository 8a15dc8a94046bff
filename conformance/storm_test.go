package conformance_test

import (
	"context"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stormhost/stormhost/conformance"
	"github.com/stormhost/stormhost/internal/testenv"
	"github.com/stormhost/stormhost/internal/text"
)

// A fate is what became of a child on Storm.
type fate struct {
	Death   string
	Hung    bool
	Results []string
}

// harm compares f with the fate of a child that has no fault, and is empty if it did as well.
func (f fate) harm(sound fate) string {
	switch {
	case f.Death != "":
		return "died: " + text.EscapeLine(text.Clip(f.Death, 120))
	case f.Hung:
		return "hung"
	case !slices.Equal(f.Results, sound.Results):
		return "lost or changed data"
	}
	return ""
}

// harmfulWarnings are the warnings that do harm in this topology, as their hints say.
var harmfulWarnings = []string{
	"metrics/registered", // No Java code registers the metric.
	"emit/direct",        // Storm's own fault.
	"fail/replay",        // A check cannot tell a late replay from none.
}

// TestVerdictsHoldOnStorm runs each case's broken child on Apache Storm: a
// failure must make it die, hang or lose data, and a warning must not.
func TestVerdictsHoldOnStorm(t *testing.T) {
	if testing.Short() {
		t.Skip("it runs Storm")
	}
	harmful := map[string]bool{"bolt/tick/survive": false} // without ticks
	for _, c := range allCases(t, true) {
		_, name, _ := strings.Cut(c.ID, "/")
		id := c.ID
		switch {
		case name == "api/direct":
			continue // Storm dies of any direct emit.
		case strings.Contains(name, "tick"):
			id += "+ticks"
		case name == "sync/once":
			id += "+busy"
		}
		harmful[id] = c.Severity == conformance.Fail || slices.Contains(harmfulWarnings, name)
	}
	sound := []string{"bolt/none", "bolt/none+ticks", "spout/none", "spout/none+busy"}
	names := slices.Clone(sound)
	for name := range harmful {
		names = append(names, name)
	}
	slices.Sort(names)

	fates := runOnStorm(t, names)

	for _, name := range sound {
		require.Empty(t, fates[name].harm(fates[name]), name)
		require.Greater(t, len(fates[name].Results), 10, name)
	}
	for _, name := range names {
		kind, _, _ := strings.Cut(name, "/")
		control := kind + "/none"
		if _, extra, ok := strings.Cut(name, "+"); ok {
			control += "+" + extra
		}
		harm := fates[name].harm(fates[control])
		t.Logf("%-34s %s", name, harm)
		assert.Equal(t, harmful[name], harm != "", "%s: %s", name, harm)
	}
}

func runOnStorm(t *testing.T, names []string) (fates map[string]fate) {
	testenv.Need(t, "javac")
	dir := t.TempDir()
	classes, results := dir+":"+testenv.StormJars(t)+"/*", filepath.Join(dir, "fates.json")
	script, err := filepath.Abs("testdata/broken.py")
	require.NoError(t, err)
	out, err := exec.Command("javac", "-proc:none", "-cp", classes, "-d", dir, "testdata/Verdicts.java").CombinedOutput()
	require.NoError(t, err, "%s", out)

	ctx, cancel := context.WithTimeout(t.Context(), 5*time.Minute)
	defer cancel()
	storm, err := testenv.IsolatedCommand(ctx, "java", append([]string{
		"-Xmx1500m", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-cp", classes, "-Djava.io.tmpdir=" + dir,
		"-Dstorm.options=storm.local.hostname=localhost", "Verdicts", results, testenv.Python(t), script,
	}, names...)...)
	require.NoError(t, err)
	storm.Dir = dir
	out, err = storm.CombinedOutput()
	require.NoError(t, err, "%s", out[max(len(out)-20000, 0):])
	report, err := os.ReadFile(results)
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(report, &fates))
	return fates
}
