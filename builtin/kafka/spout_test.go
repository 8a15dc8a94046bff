package kafka_test

import (
	"errors"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/stormhost/stormhost/builtin/kafka"
	"github.com/stormhost/stormhost/topology"
)

func TestTheNextRunTakesUpWhereOneStopped(t *testing.T) {
	b := fakeBroker(t, 3)
	want := b.numbers(0, 1000)
	var got list
	require.NoError(t, b.rig(b.spout(), got.bolt()).run(400))
	assert.EqualValues(t, 400, b.committed())
	require.NoError(t, b.rig(b.spout(), got.bolt()).run(600))
	assert.ElementsMatch(t, want, got.all())
	assert.EqualValues(t, 1000, b.committed())
}

func TestNoCommitPassesAnOpenRecord(t *testing.T) {
	b := fakeBroker(t, 1)
	b.numbers(0, 10)
	acks := make(chan func(), 1)
	r := b.rig(b.spout(), topology.Func(func(in topology.Tuple, out topology.Emitter) error {
		if in.Text(4) != "3" {
			return nil
		}
		acks <- func() { out.Ack(in) }
		return topology.ErrHold
	}))
	r.topology.Config[topology.KeyAckers], r.topology.Node("out").Acks = 0, new(true)
	stop := r.start()
	r.await("a commit", func() bool { return r.stats().Acked == 9 && b.committed() == 3 && r.lag() == 7 })

	(<-acks)()
	stop()
	assert.EqualValues(t, 10, b.committed())
	assert.Zero(t, r.lag())
}

func TestASlowTopologyHoldsBackTheSpoutAndShowsAsLag(t *testing.T) {
	b := fakeBroker(t, 1)
	b.numbers(0, 20_000)
	release := make(chan struct{})
	defer close(release)
	r := b.rig(b.spout(), topology.Func(func(topology.Tuple, topology.Emitter) error {
		<-release
		return nil
	}))
	r.start()
	r.await("the lag", func() bool { return r.lag() == 20_000 })
	assert.Less(t, r.stats().Emitted, int64(10_000))
}

func TestAFailingRecordIsPassedOnlyOnceItIsSaved(t *testing.T) {
	b := fakeBroker(t, 1)
	b.numbers(0, 10)
	bolt := topology.Func(func(in topology.Tuple, _ topology.Emitter) error {
		if in.Text(4) == "3" {
			return errors.New("refused")
		}
		return nil
	})
	err := b.rig(b.spout(), bolt).run(0)
	require.ErrorContains(t, err, `offset 3 of topic "in", partition 0`)
	require.ErrorContains(t, err, "--dead-letters")
	assert.EqualValues(t, 3, b.committed())

	var letters list
	r := b.rig(b.spout(), bolt)
	r.host.DeadLetters = &letters
	require.Error(t, r.run(7))
	assert.Contains(t, letters.String(), `["in",0,3,null,"3"]`)
	assert.EqualValues(t, 10, b.committed())
}

func TestAHandoverRepeatsNothing(t *testing.T) {
	b := fakeBroker(t, 4)
	want := b.numbers(0, 400)
	var first, second list
	joining := make(chan struct{})
	release := sync.OnceFunc(func() { close(joining) })
	defer release()
	one := b.rig(b.spout(), topology.Func(func(in topology.Tuple, out topology.Emitter) error {
		<-joining
		return first.Process(in, out)
	}))
	one.topology.Config[topology.KeyMaxSpoutPending] = 150
	stopOne := one.start()
	one.await("open records", func() bool { return one.stats().Pending > 0 })

	two := b.rig(b.spout(), second.bolt())
	stopTwo := two.start()
	release()
	_, err := b.fake.WaitGroupInfo(t.Context(), "g", func(g *kfake.GroupInfo) bool {
		return g != nil && len(g.Members) == 2 && g.Members[0].NumAssigned() == 2 && g.Members[1].NumAssigned() == 2
	})
	require.NoError(t, err)
	want = append(want, b.numbers(400, 800)...)
	two.await("records for both", func() bool { return len(first.all())+len(second.all()) >= 800 })
	assert.NotEmpty(t, second.all())

	stopOne()
	want = append(want, b.numbers(800, 900)...)
	two.await("the rest", func() bool { return len(first.all())+len(second.all()) >= 900 })
	stopTwo()
	assert.ElementsMatch(t, want, slices.Concat(first.all(), second.all()))
}

func TestLatestSkipsOnlyWhatCameBeforeTheFirstRun(t *testing.T) {
	b := fakeBroker(t, 2)
	b.numbers(0, 4)
	var got list
	spout := b.spout()
	spout.Start = "latest"
	b.rig(spout, got.bolt()).start()()
	want := b.numbers(4, 8)
	require.NoError(t, b.rig(spout, got.bolt()).run(4))
	assert.ElementsMatch(t, want, got.all())
}

func TestIgnoreCommits(t *testing.T) {
	b := fakeBroker(t, 1)
	b.numbers(0, 4)
	var got list
	spout := b.spout()
	spout.IgnoreCommits = true
	for range 2 {
		require.NoError(t, b.rig(spout, got.bolt()).run(2))
	}
	assert.Equal(t, "0101", got.String())
}

func TestRecordsDeletedUnreadAreReported(t *testing.T) {
	b := fakeBroker(t, 1)
	b.numbers(0, 9)
	var got list
	require.NoError(t, b.rig(b.spout(), got.bolt()).run(2))
	require.NoError(t, b.fake.DeleteRecords("in", 0, 6))
	r := b.rig(b.spout(), got.bolt())
	require.NoError(t, r.run(3))
	assert.Equal(t, "01678", got.String())
	assert.Contains(t, r.log.String(), "from=2 to=5")
}

func TestRecordsDeletedDuringARunAreReported(t *testing.T) {
	b := fakeBroker(t, 1)
	b.numbers(0, 9)
	b.fake.ControlKey(kmsg.Fetch.Int16(), func(kmsg.Request) (kmsg.Response, error, bool) {
		b.fake.DropControl()
		assert.NoError(t, b.fake.DeleteRecords("in", 0, 6))
		return nil, nil, false
	})
	var got list
	r := b.rig(b.spout(), got.bolt())
	require.NoError(t, r.run(3))
	assert.Equal(t, "678", got.String())
	assert.Contains(t, r.log.String(), "from=0 to=5")
}

func TestAPartitionWithoutALeaderDoesNotHoldUpTheOthers(t *testing.T) {
	b := fakeBroker(t, 2)
	b.numbers(0, 6)
	request := kmsg.NewPtrMetadataRequest()
	request.Topics = []kmsg.MetadataRequestTopic{{Topic: new("in")}}
	metadata, err := request.RequestWith(t.Context(), b.client)
	require.NoError(t, err)
	for i, p := range metadata.Topics[0].Partitions {
		if p.Partition == 1 {
			p.Leader, p.ErrorCode = -1, kerr.LeaderNotAvailable.Code
			metadata.Topics[0].Partitions[i] = p
		}
	}
	b.fake.ControlKey(kmsg.Metadata.Int16(), func(kmsg.Request) (kmsg.Response, error, bool) {
		b.fake.KeepControl()
		return metadata, nil, true
	})
	var got list
	r := b.rig(b.spout(), got.bolt())
	r.start()
	r.await("the partition that has a leader", func() bool { return strings.Contains(got.String(), "024") })
}

func TestReadCommitted(t *testing.T) {
	b := fakeBroker(t, 1)
	writer, err := kgo.NewClient(kgo.SeedBrokers(b.addrs...), kgo.TransactionalID("t"), kgo.DefaultProduceTopic("in"))
	require.NoError(t, err)
	defer writer.Close()
	for _, value := range []string{"aborted", "kept"} {
		require.NoError(t, writer.BeginTransaction())
		require.NoError(t, writer.ProduceSync(t.Context(), kgo.StringRecord(value)).FirstErr())
		require.NoError(t, writer.EndTransaction(t.Context(), value == "kept"))
	}
	var got list
	spout := b.spout()
	spout.ReadCommitted = true
	r := b.rig(spout, got.bolt())
	r.start()
	r.await("a commit past both markers", func() bool { return b.committed() == 4 })
	assert.Equal(t, []string{"kept"}, got.all())
}

func TestAPatternMatchesWholeNames(t *testing.T) {
	b := fakeBroker(t, 1, kfake.SeedTopics(1, "inner"))
	b.produce(&kgo.Record{Topic: "inner", Value: []byte("a")}, &kgo.Record{Value: []byte("b")}, &kgo.Record{Topic: "out", Value: []byte("c")})
	var got list
	r := b.rig(&kafka.Spout{Brokers: b.addrs, Pattern: "in|o.t", Group: "g"}, got.bolt())
	r.start()
	r.await("commits", func() bool { return b.committed() >= 2 })
	assert.ElementsMatch(t, []string{"b", "c"}, got.all())
}

func TestAMissingTopicIsWaitedFor(t *testing.T) {
	b := fakeBroker(t, 1)
	var got list
	r := b.rig(&kafka.Spout{Brokers: b.addrs, Topic: kafka.List{"late"}}, got.bolt())
	r.start()
	assert.Equal(t, 1, strings.Count(r.log.String(), "Kafka has no such topic"))
	require.NoError(t, b.fake.CreateTopic("late", 1, nil))
	b.produce(&kgo.Record{Topic: "late", Value: []byte("a")})
	r.await("the record", func() bool { return got.String() == "a" })
	assert.NotNil(t, b.fake.GroupInfo("test-in"), "the default group")
}
