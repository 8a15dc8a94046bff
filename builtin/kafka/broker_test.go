package kafka_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/stormhost/stormhost/internal/testenv"
)

// The copier has few tuples in flight, so that the records outlast the mishaps.
const copier = `
name: copy
config: {topology.max.spout.pending: 100}
spouts:
  - {id: in, builtin: kafka, with: {brokers: "%[1]s", topic: in, group: g, session_timeout: 6s}}
bolts:
  - {id: out, builtin: kafka, with: {brokers: ["%[1]s"], topic: out}}
streams:
  - {from: in, to: out}
`

func TestEveryRecordArrivesDespiteSIGKILLAndABrokerRestart(t *testing.T) {
	const records, partitions = 1_000_000, 4
	binary, server := testenv.Stormhost(t), testenv.StartKafka(t)
	b := connect(t, partitions, server.Addr)
	admin := kadm.NewClient(b.client)
	created, err := admin.CreateTopics(t.Context(), partitions, 1, nil, "in", "out")
	require.NoError(t, err)
	require.NoError(t, created.Error())

	file := filepath.Join(t.TempDir(), "copy.yaml")
	require.NoError(t, os.WriteFile(file, fmt.Appendf(nil, copier, server.Addr), 0o600))
	start := func() (*exec.Cmd, *testenv.Process) {
		cmd := exec.Command(binary, "run", file)
		process, err := testenv.Start(cmd)
		require.NoError(t, err)
		t.Cleanup(process.Kill)
		return cmd, process
	}
	_, victim := start()
	cmd, survivor := start()
	await := func(what string, done func() bool) {
		if !assert.Eventually(t, done, 2*time.Minute, 20*time.Millisecond, what) {
			t.Fatalf("the victim said:\n%s\nthe survivor said:\n%s", victim.Log(), survivor.Log())
		}
	}
	await("each host has two partitions", func() bool {
		groups, err := admin.DescribeGroups(t.Context(), "g")
		return err == nil && groups["g"].State == "Stable" && len(groups["g"].Members) == 2 &&
			len(groups.AssignedPartitions()["in"]) == partitions
	})

	b.numbers(0, records)
	await("a commit", func() bool { return b.committed() > 0 })
	victim.Kill()
	require.Less(t, b.committed(), int64(records), "the kill came too late to test anything")
	require.NoError(t, server.Restart())
	await("the last commit", func() bool { return b.committed() == records })

	require.NoError(t, cmd.Process.Signal(os.Interrupt))
	<-survivor.Done()
	assert.Zero(t, cmd.ProcessState.ExitCode(), survivor.Log())
	assert.Contains(t, survivor.Log(), "cannot reach a Kafka broker")

	seen, total := map[int]bool{}, 0
	b.each(func(r *kgo.Record) {
		if n, err := strconv.Atoi(string(r.Value)); err == nil && n < records {
			seen[n] = true
		}
		total++
	})
	assert.Equal(t, records, len(seen))
	t.Logf("%d records came twice; the survivor said:\n%s", total-records, survivor.Log())
}
