package protocol_test

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stormhost/stormhost/internal/testenv"
)

// longEnough bounds every wait for an event. Only a failing test uses it up.
const longEnough = 90 * time.Second

// A scenario is one run of the stormhost binary, and what its user must see. The
// spout "in" feeds the bolt "child", whose emits are printed.
type scenario struct {
	spout    string // a script of testdata and its arguments; empty reads the input
	bolt     string // likewise; empty leaves the bolt out
	keys     string // more keys of the bolt, or else of the spout, in YAML
	config   string
	grouping string
	input    string // a line for each word
	lines    string // the keys of a spout that reads something else
	flags    string
	shell    string // a command line of sh, in which "$@" is the run

	exit     int
	out      string   // the lines of stdout, as words; "*" is anything
	loosely  bool     // their order and repeats do not count
	dead     string   // the first values of the dead letters, in any order
	restarts int      // of all components; -1 is at least one
	says     []string // patterns that stderr matches,
	saysOnce []string // matches once,
	never    []string // and does not match
}

// anyLines is a scenario's out or dead when that is checked apart, or not at all.
const anyLines = "*"

// An adapter returns the environment in which scripts import one library.
type adapter struct {
	name    string
	environ func(*testing.T) []string
}

var (
	withOurs   = adapter{"ours", func(*testing.T) []string { return nil }}
	withApache = adapter{"apache", func(t *testing.T) []string {
		return []string{"PYTHONPATH=" + testenv.ApacheAdapters(t)}
	}}
	withPystorm = adapter{"pystorm", func(t *testing.T) []string {
		return []string{"VIRTUAL_ENV=" + testenv.Virtualenv(t)}
	}}
)

// play runs each scenario, once for each adapter.
func play(t *testing.T, scenarios map[string]scenario, adapters ...adapter) {
	subtests := map[string]func(*testing.T){}
	for name, s := range scenarios {
		for _, a := range adapters {
			subtests[name+"/"+a.name] = func(t *testing.T) { s.start(t, a).check() }
		}
	}
	runTogether(t, subtests)
}

// runTogether runs a few subtests at once, and returns when all are done. They
// mostly wait for timeouts, so one for each core would leave the machine idle.
func runTogether(t *testing.T, subtests map[string]func(*testing.T)) {
	var running sync.WaitGroup
	slots := make(chan struct{}, 4)
	for name, subtest := range subtests {
		slots <- struct{}{}
		running.Go(func() {
			defer func() { <-slots }()
			t.Run(name, subtest)
		})
	}
	running.Wait()
}

// A hostRun is a scenario that has been started.
type hostRun struct {
	scenario
	t              *testing.T
	dir, tmp       string
	cmd            *exec.Cmd
	process        *testenv.Process
	stdout, stderr testenv.Buffer
}

func (s scenario) start(t *testing.T, a adapter) *hostRun {
	testenv.Need(t, "python3")
	r := &hostRun{scenario: s, t: t, dir: t.TempDir(), tmp: t.TempDir()}
	r.write("input.txt", strings.Join(append(strings.Fields(s.input), ""), "\n"))
	r.write("topology.yaml", s.topology(t))
	argv := append([]string{
		"-c", cmp.Or(s.shell, `exec "$@"`), "sh",
		testenv.Stormhost(t), "run", ".", "--summary", "summary.json", "--dead-letters", "dead.jsonl",
	}, strings.Fields(s.flags)...)
	r.cmd = exec.Command("sh", argv...)
	r.cmd.Dir, r.cmd.Stdout, r.cmd.Stderr = r.dir, &r.stdout, &r.stderr
	r.cmd.Env = testenv.Environ(append(a.environ(t), "TMPDIR="+r.tmp)...)
	var err error
	r.process, err = testenv.Start(r.cmd)
	require.NoError(t, err)
	t.Cleanup(func() {
		r.process.Kill()
		if log := r.stderr.String(); t.Failed() || testing.Verbose() {
			t.Log("stderr:\n" + log[max(0, len(log)-5000):])
		}
	})
	return r
}

func (s scenario) topology(t *testing.T) string {
	command := func(line string) string {
		argv := strings.Fields(line)
		if program := map[string]string{".py": "python3", ".js": "node", ".rb": "ruby"}[filepath.Ext(argv[0])]; program != "" {
			testenv.Need(t, program)
			script, err := filepath.Abs(filepath.Join("testdata", argv[0]))
			require.NoError(t, err)
			argv = append([]string{program, script}, argv[1:]...)
		}
		list, _ := json.Marshal(argv)
		return fmt.Sprintf("command: %s, dir: ., outputs: [word]", list)
	}
	spout := "builtin: lines, " + cmp.Or(s.lines, "with: {path: input.txt}")
	if s.spout != "" {
		spout = command(s.spout)
	}
	bolts, streams := "", "{from: in, to: out}"
	if s.bolt == "" {
		spout += ", " + s.keys
	} else {
		bolts = fmt.Sprintf("{id: child, %s, %s}, ", command(s.bolt), s.keys)
		streams = fmt.Sprintf("{from: in, to: child, grouping: {type: %s}}, {from: child, to: out}", cmp.Or(s.grouping, "SHUFFLE"))
	}
	return fmt.Sprintf("name: faults\nconfig: {%s}\nspouts: [{id: in, %s}]\n"+
		"bolts: [%s{id: out, builtin: print, with: {format: text}}]\nstreams: [%s]\n", s.config, spout, bolts, streams)
}

func (r *hostRun) write(name, content string) {
	require.NoError(r.t, os.WriteFile(filepath.Join(r.dir, name), []byte(content), 0o600))
}

func (r *hostRun) read(name string) []byte {
	content, err := os.ReadFile(filepath.Join(r.dir, name))
	require.NoError(r.t, err)
	return content
}

// await returns once stdout or stderr holds the text.
func (r *hostRun) await(text string) {
	r.t.Helper()
	require.Eventually(r.t, func() bool { return strings.Contains(r.stdout.String()+r.stderr.String(), text) },
		longEnough, 5*time.Millisecond, "waiting for %q", text)
}

func (r *hostRun) wait() {
	r.t.Helper()
	select {
	case <-r.process.Done():
	case <-time.After(longEnough):
		r.t.Fatal("the run does not end")
	}
}

type summaryCounts struct{ Received, Emitted, Acked, Failed, Restarts int }

func (r *hostRun) summary() map[string]summaryCounts {
	var summary struct{ Components map[string]summaryCounts }
	require.NoError(r.t, json.Unmarshal(r.read("summary.json"), &summary))
	return summary.Components
}

// check waits for the end of the run, and compares it with the scenario.
func (r *hostRun) check() {
	t := r.t
	r.wait()
	assert.Equal(t, r.exit, r.cmd.ProcessState.ExitCode(), "exit status")
	want, got := strings.Fields(r.out), strings.Fields(r.stdout.String())
	if r.loosely {
		want, got = slices.Sorted(slices.Values(want)), slices.Compact(slices.Sorted(slices.Values(got)))
	}
	if r.out != anyLines {
		assert.Equal(t, strings.Join(want, " "), strings.Join(got, " "), "stdout")
	}
	if r.dead != anyLines {
		assert.ElementsMatch(t, strings.Fields(r.dead), deadValues(t, r.read("dead.jsonl")), "dead letters")
	}

	restarts := 0
	for _, counts := range r.summary() {
		restarts += counts.Restarts
	}
	if r.restarts >= 0 || restarts == 0 {
		assert.Equal(t, r.restarts, restarts, "restarts")
	}
	count := func(pattern string) int { return len(regexp.MustCompile(pattern).FindAllString(r.stderr.String(), -1)) }
	for _, pattern := range r.says {
		assert.NotZero(t, count(pattern), "stderr must match %s", pattern)
	}
	for _, pattern := range r.saysOnce {
		assert.Equal(t, 1, count(pattern), "matches of %s", pattern)
	}
	for _, pattern := range r.never {
		assert.Zero(t, count(pattern), "matches of %s", pattern)
	}
	requireNothingLeft(t, r.tmp)
}

func deadValues(t *testing.T, letters []byte) (values []string) {
	for line := range bytes.Lines(letters) {
		var letter struct{ Tuple []any }
		require.NoError(t, json.Unmarshal(line, &letter))
		values = append(values, fmt.Sprint(letter.Tuple[0]))
	}
	return values
}

// requireNothingLeft waits until a run's temporary folder is empty and, where
// there is /proc, no process has it in its environment.
func requireNothingLeft(t *testing.T, tmp string) {
	t.Helper()
	require.EventuallyWithT(t, func(c *assert.CollectT) {
		files, err := os.ReadDir(tmp)
		assert.NoError(c, err)
		assert.Empty(c, files, "temporary files")
		environs, _ := filepath.Glob("/proc/[0-9]*/environ")
		for _, path := range environs {
			environ, _ := os.ReadFile(path)
			assert.False(c, bytes.Contains(environ, []byte("TMPDIR="+tmp+"\x00")), "%s is left", filepath.Dir(path))
		}
	}, longEnough, 20*time.Millisecond)
}

// series returns the words prefix0 to prefix(n-1).
func series(prefix string, n int) string {
	var words strings.Builder
	for i := range n {
		fmt.Fprintf(&words, " %s%d ", prefix, i)
	}
	return words.String()
}
