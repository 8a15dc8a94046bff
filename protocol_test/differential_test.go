package protocol_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stormhost/stormhost/internal/testenv"
)

const (
	differentialFile    = "testdata/differential/topology.yaml"
	differentialScripts = "testdata/differential/scripts"
	differentialSpout   = "keys"
	// arbitrary is the bolt whose groupings leave the choice of a task to the host.
	arbitrary = "any"
)

// TestSameAsStorm runs one Flux file on Apache Storm and on stormhost, and
// compares what each task saw.
func TestSameAsStorm(t *testing.T) {
	stock := t.TempDir()
	require.NoError(t, os.CopyFS(stock, os.DirFS(differentialScripts)))
	require.NoError(t, os.CopyFS(stock, os.DirFS(testenv.ApacheAdapters(t))))

	var storm sightings
	ran := t.Run("Storm", func(t *testing.T) {
		records := t.TempDir()
		storm = awaitSightings(t, records, testenv.StartFlux(t, differentialFile, stock, "RECORDS="+records))
		// Two hosts that agreed on nothing happening would pass all else.
		for _, result := range []string{`ack "anchored ack 3"`, `fail "anchored fail 4"`, `fail "hold 2"`, `fail "first 9"`} {
			require.Contains(t, storm.events("ack", "fail")["keys 18"], result)
		}
	})
	if !ran || storm == nil {
		t.SkipNow()
	}

	for adapter, scripts := range map[string]string{"Apache's storm.py": stock, "our storm.py": differentialScripts} {
		t.Run(adapter, func(t *testing.T) {
			t.Parallel()
			own := sightingsOnStormhost(t, scripts)
			require.Equal(t, slices.Sorted(maps.Keys(storm)), slices.Sorted(maps.Keys(own)), "task numbers")
			for task, seen := range storm {
				assert.Equal(t, seen[0].Context, own[task][0].Context, "context of task %d", task)
				assertSameConf(t, task, storm.component(task) == differentialSpout, seen[0].Conf, own[task][0].Conf)
			}
			assert.Equal(t, storm.events("tuple"), own.events("tuple"), "which task got which tuple")
			assert.Equal(t, storm.events("emit"), own.events("emit"), "task-id replies")
			assert.Equal(t, storm.events("activate", "ack", "fail"), own.events("activate", "ack", "fail"), "what the spouts heard")
			assert.Equal(t, storm.events("tick"), own.events("tick"), "ticks")
		})
	}
}

// assertSameConf allows stormhost to leave out the defaults that no adapter
// reads, and to have keys of its own.
func assertSameConf(t *testing.T, task int, isSpout bool, storm, own map[string]any) {
	t.Helper()
	for _, key := range []string{
		"topology.name", "topology.debug", "topology.message.timeout.secs", "topology.acker.executors",
		"topology.max.spout.pending", "topology.max.task.parallelism", "own.setting", "own.overridden",
	} {
		assert.Contains(t, own, key, "conf of task %d", task)
	}
	known := map[string]bool{
		"storm.id":       true,
		"topology.tasks": true, // Storm hides a component's own value
		// Storm gives spouts the period of its own timeout sweep.
		"topology.tick.tuple.freq.secs": isSpout,
	}
	for key, value := range own {
		if want, ok := storm[key]; ok && !known[key] {
			assert.Equal(t, want, value, "%s in the conf of task %d", key, task)
		}
	}
}

func sightingsOnStormhost(t *testing.T, scripts string) sightings {
	records := t.TempDir()
	scripts, err := filepath.Abs(scripts)
	require.NoError(t, err)
	cmd := exec.Command(testenv.Stormhost(t), "run", differentialFile, "--resources", scripts)
	cmd.Env = testenv.Environ("RECORDS=" + records)
	host, err := testenv.Start(cmd)
	require.NoError(t, err)
	t.Cleanup(func() {
		host.Kill()
		if t.Failed() {
			t.Logf("stormhost's log:\n%s", host.Log())
		}
	})
	awaitSightings(t, records, host)

	// Read again after the drain, so that a late surplus tuple or ack shows.
	require.NoError(t, cmd.Process.Signal(syscall.SIGTERM))
	<-host.Done()
	return readSightings(t, records)
}

// A sighting is a line that scripts/record.py wrote.
type sighting struct {
	Kind, What    string
	Conf, Context map[string]any
	Sender        int
	Receivers     []int
	Tracked, Last bool
}

// sightings holds each task's record, which starts with its handshake.
type sightings map[int][]sighting

func readSightings(t *testing.T, dir string) sightings {
	t.Helper()
	files, err := os.ReadDir(dir)
	require.NoError(t, err)
	all := sightings{}
	for _, file := range files {
		task, err := strconv.Atoi(file.Name())
		require.NoError(t, err)
		text, err := os.ReadFile(filepath.Join(dir, file.Name()))
		require.NoError(t, err)
		for line := range bytes.Lines(text[:bytes.LastIndexByte(text, '\n')+1]) {
			var s sighting
			decoder := json.NewDecoder(bytes.NewReader(line))
			decoder.UseNumber()
			require.NoError(t, decoder.Decode(&s))
			all[task] = append(all[task], s)
		}
	}
	return all
}

func awaitSightings(t *testing.T, dir string, host *testenv.Process) sightings {
	t.Helper()
	poll, limit := time.Tick(250*time.Millisecond), time.After(2*time.Minute)
	for {
		all := readSightings(t, dir)
		awaited := all.awaited()
		if awaited == "" {
			return all
		}
		select {
		case <-poll:
		case <-host.Done():
			require.FailNow(t, "the host ended", "while waiting for %s", awaited)
		case <-limit:
			require.FailNow(t, "timed out", "waiting for %s", awaited)
		}
	}
}

// awaited names something that is still to happen, or is empty once all has.
func (all sightings) awaited() string {
	if len(all) == 0 {
		return "a handshake"
	}
	unread := map[string]int{}
	for task, seen := range all {
		open, done, ticked := 0, false, false
		for _, s := range seen {
			for _, receiver := range s.Receivers {
				unread[fmt.Sprint(task, " to ", receiver)]++
			}
			switch {
			case s.Tracked:
				open++
			case s.Kind == "ack" || s.Kind == "fail":
				open--
			case s.Kind == "tuple":
				unread[fmt.Sprint(s.Sender, " to ", task)]--
			}
			done, ticked = done || s.Last, ticked || s.Kind == "tick"
		}
		if all.component(task) == differentialSpout && (!done || open > 0) {
			return fmt.Sprintf("spout task %d, with %d open trees", task, open)
		}
		if all.component(task) == "global" && !ticked {
			return fmt.Sprintf("a tick for task %d", task)
		}
	}
	for edge, n := range unread {
		if n != 0 {
			return fmt.Sprintf("%d tuples from task %s that a task-id reply announced", n, edge)
		}
	}
	if !slices.ContainsFunc(slices.Collect(maps.Keys(all)), func(task int) bool { return all.component(task) == differentialSpout }) {
		return "a spout"
	}
	return ""
}

func (all sightings) component(task int) string {
	if len(all[task]) == 0 {
		return "__system"
	}
	return all[task][0].Context["componentid"].(string)
}

// name spells a task with its number, unless the host was free to choose it.
func (all sightings) name(task int) string {
	if id := all.component(task); id != arbitrary {
		return fmt.Sprint(id, " ", task)
	}
	return arbitrary
}

// events returns each task's sightings of some kinds as sorted text: their order
// depends on timing, as does the number of ticks. Storm lists receivers in no fixed order.
func (all sightings) events(kinds ...string) map[string][]string {
	events := map[string][]string{}
	for task, seen := range all {
		name := all.name(task)
		for _, s := range seen {
			text := s.Kind + " " + s.What
			if s.Sender != 0 {
				text += " from " + all.name(s.Sender)
			}
			for _, receiver := range slices.Sorted(slices.Values(s.Receivers)) {
				text += ", to " + all.name(receiver)
			}
			if slices.Contains(kinds, s.Kind) && (s.Kind != "tick" || !slices.Contains(events[name], text)) {
				events[name] = append(events[name], text)
			}
		}
	}
	for _, texts := range events {
		slices.Sort(texts)
	}
	return events
}
