// Package examples_test runs the examples as their comments say to.
package examples_test

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stormhost/stormhost/internal/testenv"
)

// run runs a program from the root of the checkout.
func run(t *testing.T, program string, args ...string) (stdout, stderr string) {
	t.Helper()
	testenv.Python(t)
	var log strings.Builder
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Dir, cmd.Env, cmd.Stderr = "..", testenv.Environ(), &log
	out, err := cmd.Output()
	require.NoError(t, err, log.String())
	return string(out), log.String()
}

type counts struct{ Received, Emitted, Acked, Failed int }

// runYAML runs a Python example, and also returns its counts by component.
func runYAML(t *testing.T, name string, flags ...string) (stdout, stderr string, components map[string]counts) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "summary.json")
	args := append([]string{"run", "examples/python/" + name + ".yaml", "--summary", path}, flags...)
	stdout, stderr = run(t, testenv.Stormhost(t), args...)
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	var summary struct{ Components map[string]counts }
	require.NoError(t, json.Unmarshal(data, &summary))
	return stdout, stderr, summary.Components
}

func wordTable() string {
	once := strings.Fields("a and at bolts can cluster consists example first is many of run same spouts storm this time topologies")
	return "the\t2\ntopology\t2\n" + strings.Join(once, "\t1\n") + "\t1\n"
}

func TestWordcount(t *testing.T) {
	stdout, _, components := runYAML(t, "wordcount")
	assert.Equal(t, wordTable(), stdout)
	assert.Equal(t, counts{Emitted: 3, Acked: 3}, components["lines"])
}

func TestWordcountOfAFileSavedOnWindows(t *testing.T) {
	input := filepath.Join(t.TempDir(), "my words.txt")
	require.NoError(t, os.WriteFile(input, []byte("\ufeffÉté été\r\n\r\nhiver"), 0o600))
	stdout, _, _ := runYAML(t, "wordcount", "--set", "input="+input)
	assert.Equal(t, "été\t2\nhiver\t1\n", stdout)
}

// total sums the counts of a report.
func total(t *testing.T, table string) (sum int) {
	t.Helper()
	for row := range strings.Lines(table) {
		_, count, _ := strings.Cut(row, "\t")
		var n int
		require.NoError(t, json.Unmarshal([]byte(count), &n), row)
		sum += n
	}
	return sum
}

func TestLiveReport(t *testing.T) {
	stdout, _, components := runYAML(t, "live-report", "--max-tuples", "3")
	assert.Equal(t, 3, components["split"].Acked)
	assert.Equal(t, components["split"].Emitted, total(t, stdout))
	assert.Regexp(t, `(?m)^the\t`, stdout) // it is in every sentence
}

func TestRandomSentences(t *testing.T) {
	stdout, stderr, components := runYAML(t, "random-sentences", "--max-tuples", "9")
	assert.Equal(t, 9, components["split"].Acked)
	assert.Equal(t, components["split"].Emitted, total(t, stdout))
	assert.Contains(t, stderr, `["the"]`, "debug logs each tuple")
}

var exclaimed = regexp.MustCompile(`\A((wind|rain|hail|thunder|lightning)!!!!!!\n)+\z`)

func TestExclamation(t *testing.T) {
	stdout, _, components := runYAML(t, "exclamation", "--max-tuples", "20")
	assert.Regexp(t, exclaimed, stdout)
	assert.Equal(t, 20, strings.Count(stdout, "\n"))
	assert.Equal(t, counts{Emitted: 20, Acked: 20}, components["words"])
}

func TestTheirTestFiles(t *testing.T) {
	topologies, err := filepath.Glob("python/*.yaml")
	require.NoError(t, err)
	args := []string{"test", "examples/python/directory"}
	for _, path := range topologies {
		if !strings.HasSuffix(path, ".test.yaml") {
			args = append(args, "examples/"+strings.TrimSuffix(path, ".yaml")+".test.yaml")
		}
	}
	stdout, _ := run(t, testenv.Stormhost(t), args...)
	assert.Contains(t, stdout, " passed, 0 failed")
}

func TestGoWordcount(t *testing.T) {
	stdout, stderr := run(t, testenv.Binary(t, "examples/go/wordcount"), "examples/python/sentences.txt")
	assert.Equal(t, wordTable(), stdout)
	assert.Contains(t, stderr, "lines=3 acked=3")
}

func TestGoExclamation(t *testing.T) {
	stdout, _ := run(t, testenv.Binary(t, "examples/go/exclamation"), "-for", "1s")
	assert.Regexp(t, exclaimed, stdout)
}
