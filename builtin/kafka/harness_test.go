package kafka_test

import (
	"context"
	"log/slog"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
	"go.uber.org/goleak"

	"github.com/stormhost/stormhost/builtin/kafka"
	"github.com/stormhost/stormhost/runtime"
	"github.com/stormhost/stormhost/topology"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// A broker has the topics "in" and "out". Its consumers are in the group "g".
type broker struct {
	*testing.T
	fake       *kfake.Cluster // nil for a real one
	addrs      []string
	client     *kgo.Client
	partitions int
}

func fakeBroker(t *testing.T, partitions int, opts ...kfake.Opt) *broker {
	t.Parallel()
	cluster, err := kfake.NewCluster(append(opts, kfake.NumBrokers(1), kfake.SeedTopics(int32(partitions), "in", "out"))...)
	require.NoError(t, err)
	t.Cleanup(cluster.Close)
	b := connect(t, partitions, cluster.ListenAddrs()...)
	b.fake = cluster
	return b
}

func connect(t *testing.T, partitions int, addrs ...string) *broker {
	client, err := kgo.NewClient(kgo.SeedBrokers(addrs...), kgo.DefaultProduceTopic("in"), kgo.RecordPartitioner(kgo.ManualPartitioner()))
	require.NoError(t, err)
	t.Cleanup(client.Close)
	return &broker{T: t, addrs: addrs, client: client, partitions: partitions}
}

func (b *broker) produce(records ...*kgo.Record) {
	require.NoError(b, b.client.ProduceSync(b.Context(), records...).FirstErr())
}

// numbers writes the values from first up to end, dealt out over the partitions.
func (b *broker) numbers(first, end int) (values []string) {
	var records []*kgo.Record
	for i := first; i < end; i++ {
		values = append(values, strconv.Itoa(i))
		records = append(records, &kgo.Record{Partition: int32(i % b.partitions), Value: []byte(strconv.Itoa(i))})
	}
	b.produce(records...)
	return values
}

// committed sums the group's offsets. It is -1 if the broker does not answer.
func (b *broker) committed() (sum int64) {
	offsets, err := kadm.NewClient(b.client).FetchOffsets(b.Context(), "g")
	if err != nil {
		return -1
	}
	offsets.Each(func(o kadm.OffsetResponse) { sum += max(o.At, 0) })
	return sum
}

// each calls f for every record that is in "out".
func (b *broker) each(f func(*kgo.Record)) {
	ends, err := kadm.NewClient(b.client).ListEndOffsets(b.Context(), "out")
	require.NoError(b, err)
	var left int64
	ends.Each(func(end kadm.ListedOffset) { left += end.Offset })
	b.client.AddConsumeTopics("out")
	for left > 0 {
		fetches := b.client.PollFetches(b.Context())
		require.NoError(b, fetches.Err())
		fetches.EachRecord(f)
		left -= int64(fetches.NumRecords())
	}
}

func (b *broker) spout() *kafka.Spout {
	return &kafka.Spout{Brokers: b.addrs, Topic: kafka.List{"in"}, Group: "g"}
}

func (b *broker) bolt() *kafka.Bolt { return &kafka.Bolt{Brokers: b.addrs, Topic: "out"} }

// A list may be read while it grows. As a writer it takes each Write as an item.
type list struct {
	mu    sync.Mutex
	items []string
}

func (l *list) Write(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.items = append(l.items, string(p))
	return len(p), nil
}

func (l *list) all() []string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.items[:len(l.items):len(l.items)]
}

func (l *list) String() string { return strings.Join(l.all(), "") }

// Process notes a record's value.
func (l *list) Process(in topology.Tuple, _ topology.Emitter) error {
	_, err := l.Write([]byte(in.Text(4)))
	return err
}

func (l *list) bolt() topology.Component { return topology.Func(l.Process) }

// A rig is a spout that feeds a bolt.
type rig struct {
	*testing.T
	topology *topology.Topology
	host     runtime.Host
	log      list
}

// rig's spout has the given fields, or else Kafka's.
func (b *broker) rig(spout, bolt topology.Component, fields ...string) *rig {
	if fields == nil {
		fields = b.spout().Outputs(nil)
	}
	r := &rig{T: b.T, topology: topology.New("test")}
	r.host.Log, r.host.Retries = slog.New(slog.NewTextHandler(&r.log, nil)), runtime.Never
	r.topology.Spout("in", spout).Outputs(fields...)
	r.topology.Bolt("out", bolt).Shuffle("in")
	return r
}

// run runs the topology until it ends or, unless that is 0, has taken n tuples.
func (r *rig) run(n int64) error {
	r.host.MaxTuples = n
	return r.host.Run(r.Context(), r.topology)
}

// start returns once the topology runs. stop ends it, which must go well.
func (r *rig) start() (stop func()) {
	ctx, cancel := context.WithCancel(r.Context())
	result := make(chan error, 1)
	go func() { result <- r.host.Run(ctx, r.topology) }()
	stop = sync.OnceFunc(func() {
		cancel()
		assert.NoError(r, <-result, r.log.String())
	})
	r.Cleanup(stop)
	r.await("the start", func() bool { return r.host.Stats().State != runtime.Starting })
	return stop
}

func (r *rig) await(what string, done func() bool) {
	r.Helper()
	if !assert.Eventually(r, done, 30*time.Second, 5*time.Millisecond, what) {
		r.Fatal(r.log.String())
	}
}

func (r *rig) stats() runtime.ComponentStats { return r.host.Stats().Components[0] }

func (r *rig) lag() int { return int(r.stats().Tasks[0].Metrics[kafka.MetricLag].Last) }
