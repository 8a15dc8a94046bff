package protocol_test

import (
	"bytes"
	"flag"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/stormhost/stormhost/internal/testenv"
	"github.com/stormhost/stormhost/runtime"
	"github.com/stormhost/stormhost/topology"
)

var chaosSeeds = flag.Int("seeds", 8, "how many random topologies TestChaos runs")

// TestChaos runs random topologies whose children misbehave. For a long run, and
// to repeat one seed of it:
//
//	go test -race ./protocol_test -run TestChaos -seeds 500 -timeout 1h
//	go test -race ./protocol_test -run TestChaos/^123$ -seeds 500 -v
//
// It is not parallel, so that it can count what the whole process has left over.
func TestChaos(t *testing.T) {
	testenv.Need(t, "python3")
	testenv.ApacheAdapters(t)
	tmp := t.TempDir()
	t.Setenv("TMPDIR", tmp)
	descriptors := func() int {
		open, err := os.ReadDir("/dev/fd")
		require.NoError(t, err)
		return len(open)
	}
	goroutines, before := goleak.IgnoreCurrent(), descriptors()

	seeds := map[string]func(*testing.T){}
	for seed := range uint64(*chaosSeeds) {
		seeds[fmt.Sprint(seed)] = func(t *testing.T) { runChaos(t, rand.New(rand.NewPCG(seed, 0))) }
	}
	runTogether(t, seeds)

	requireNothingLeft(t, tmp)
	goleak.VerifyNone(t, goroutines)
	assert.Equal(t, before, descriptors(), "open descriptors")
}

func runChaos(t *testing.T, random *rand.Rand) {
	plan, log, letters := newChaosPlan(random), new(testenv.Buffer), new(bytes.Buffer)
	host := &runtime.Host{Log: slog.New(slog.NewTextHandler(log, nil)), DeadLetters: letters}
	defer func() {
		if t.Failed() {
			t.Logf("%s\n%s%s", plan, log, letters)
		}
	}()
	arrived, arrivals := map[string]int{}, 0
	sink := func(in topology.Tuple, _ topology.Emitter) error {
		arrived[in.Text(0)+" "+in.Text(1)]++
		if arrivals++; slices.Contains(plan.kills, arrivals) {
			killAChild(host.Stats(), random)
		}
		return nil
	}
	defer time.AfterFunc(longEnough, host.Kill).Stop()

	err := host.Run(t.Context(), plan.topology(t, sink))

	dead := deadValues(t, letters.Bytes())
	if n := int64(len(dead)); n == 0 {
		require.NoError(t, err)
	} else {
		require.EqualError(t, err, (&runtime.LossError{DeadLetters: n, Saved: n}).Error())
	}
	redelivered := checkCounters(t, host.Stats(), plan, len(dead))
	// A tuple shares its fate with those that it was joined with.
	joins := plan.tracked && slices.ContainsFunc(plan.bolts, func(b *chaosBolt) bool { return b.Joins && b.Batch > 1 })
	for number := range plan.inputs {
		if slices.Contains(dead, strconv.Itoa(number)) {
			assert.True(t, joins || slices.Contains(plan.poison, number), "%d is a dead letter, but no poison", number)
			continue
		}
		for _, path := range plan.paths(number, "", "in") {
			times := arrived[fmt.Sprint(number, " ", path)]
			assert.True(t, times == 1 || (times > 1 && redelivered), "%d came %d times by way of %s", number, times, path)
		}
	}
}

// killAChild spares those that have not yet worked: to die at the first start ends a run.
func killAChild(stats runtime.Stats, random *rand.Rand) {
	var pids []int
	for _, c := range stats.Components {
		for _, task := range c.Tasks {
			if task.Pid != 0 && task.Emitted > 0 {
				pids = append(pids, task.Pid)
			}
		}
	}
	if pids != nil {
		_ = syscall.Kill(pick(random, pids...), syscall.SIGKILL) // It may just have died.
	}
}

// checkCounters checks that they add up, and reports whether any tuple was sent twice.
func checkCounters(t *testing.T, stats runtime.Stats, plan *chaosPlan, dead int) (redelivered bool) {
	sent, letters := map[string]int64{}, 0
	for _, edge := range stats.Edges {
		sent[edge.To] += edge.Tuples
	}
	for _, c := range stats.Components {
		letters += int(c.DeadLetters)
		redelivered = redelivered || c.Redelivered+c.Replayed > 0
		assert.Zero(t, c.Queued+c.Pending, c.ID)
		switch {
		case !c.IsSpout:
			assert.Equal(t, sent[c.ID], c.Received, "received by %s", c.ID)
			assert.Equal(t, c.Received, c.Acked+c.Failed, "finished by %s", c.ID)
		case plan.tracked:
			assert.EqualValues(t, plan.inputs, c.Acked+c.DeadLetters, "trees")
			assert.Equal(t, c.Failed, c.Replayed+c.DeadLetters, "failed trees")
		}
	}
	assert.Equal(t, dead, letters, "dead letters")
	return redelivered
}
