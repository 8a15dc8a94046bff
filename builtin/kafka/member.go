package kafka

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
)

const (
	// handoverLimit is how long a partition that moves waits for its open records.
	// The next owner repeats those that take longer.
	handoverLimit = 5 * time.Second
	// requestLimit is for a request that can be left for the next time.
	requestLimit = 5 * time.Second
)

// A member is one task's place in the consumer group. The client calls its
// methods as partitions come and go.
type member struct {
	ledger
	log           *slog.Logger
	latest        bool
	ignoreCommits bool

	client      atomic.Pointer[kgo.Client] // for begin, which is not given one
	assignments atomic.Int64
	joined      func()
	closing     atomic.Bool

	committing   sync.Mutex // keeps a commit from outlasting its partitions
	commitsStuck bool
}

func (m *member) options() []kgo.Opt {
	return []kgo.Opt{
		kgo.DisableAutoCommit(),
		kgo.BlockRebalanceOnPoll(),
		kgo.OnPartitionsAssigned(m.assigned),
		kgo.AdjustFetchOffsetsFn(m.begin),
		kgo.OnPartitionsRevoked(m.revoked),
		kgo.OnPartitionsLost(func(_ context.Context, _ *kgo.Client, lost map[string][]int32) { m.drop(lost) }),
	}
}

func (m *member) assigned(_ context.Context, client *kgo.Client, added map[string][]int32) {
	m.client.Store(client)
	m.assign(added)
	m.assignments.Add(1)
	if len(added) == 0 {
		m.joined()
		return
	}
	m.log.Debug("partitions assigned", "partitions", fmt.Sprint(added))
}

// begin settles the exact offset at which each new partition starts. That is
// committed like any other, or "latest" would skip ahead at each rebalance.
func (m *member) begin(ctx context.Context, offsets map[string]map[int32]kgo.Offset) (map[string]map[int32]kgo.Offset, error) {
	if len(offsets) == 0 {
		return offsets, nil
	}
	starts, ends, err := bounds(ctx, m.client.Load(), slices.Collect(maps.Keys(offsets)))
	if err != nil {
		return nil, err
	}
	for topic, partitions := range offsets {
		for index, offset := range partitions {
			start, hasStart := starts.Lookup(topic, index)
			end, hasEnd := ends.Lookup(topic, index)
			at, committed := offset.EpochOffset(), offset.EpochOffset().Offset
			if m.ignoreCommits && m.assignments.Load() == 1 {
				at.Offset = unknown
			}
			// A partition without a leader must not hold up the others. It keeps its
			// commit, or else waits in the client for the place to start at.
			if hasStart && hasEnd && start.Err == nil && end.Err == nil {
				at = m.within(at, start, end)
				partitions[index] = kgo.NewOffset().At(at.Offset).WithEpoch(at.Epoch)
			}
			m.update(topic, index, func(p *partition) {
				p.next, p.committed, p.end = kgo.EpochOffset{Epoch: at.Epoch, Offset: max(at.Offset, unknown)}, committed, end.Offset
				p.polled = p.next.Offset
			})
		}
	}
	m.joined()
	return offsets, nil
}

// bounds returns where partitions start and end. It leaves out those whose leader
// does not answer in time.
func bounds(ctx context.Context, client *kgo.Client, topics []string) (starts, ends kadm.ListedOffsets, _ error) {
	limited, cancel := context.WithTimeout(ctx, requestLimit)
	defer cancel()
	var startErr, endErr error
	var first sync.WaitGroup
	first.Go(func() { starts, startErr = kadm.NewClient(client).ListStartOffsets(limited, topics...) })
	ends, endErr = kadm.NewClient(client).ListEndOffsets(limited, topics...)
	first.Wait()
	for _, err := range []error{ctx.Err(), startErr, endErr} {
		if _, partial := errors.AsType[*kadm.ShardErrors](err); err != nil && !partial {
			return nil, nil, err
		}
	}
	return starts, ends, nil
}

// within returns where to start, given a commit that is negative if there is none.
func (m *member) within(commit kgo.EpochOffset, start, end kadm.ListedOffset) kgo.EpochOffset {
	switch {
	case commit.Offset >= start.Offset:
		return commit
	case commit.Offset >= 0:
		m.warnDeleted(start.Topic, start.Partition, commit.Offset, start.Offset)
	case m.latest:
		start = end
	}
	return kgo.EpochOffset{Epoch: -1, Offset: start.Offset}
}

// fetched notes a fetch that has records, and returns their partition if it is owned.
// The client says nothing when it skips to the start of a log that has left it behind.
func (m *member) fetched(fetch kgo.FetchTopicPartition) *partition {
	expected := int64(unknown)
	p := m.update(fetch.Topic, fetch.Partition, func(p *partition) {
		expected, p.polled = p.polled, fetch.Records[len(fetch.Records)-1].Offset+1
		p.end = max(p.end, fetch.HighWatermark)
	})
	if start := min(fetch.LogStartOffset, fetch.Records[0].Offset); expected != unknown && start > expected {
		m.warnDeleted(fetch.Topic, fetch.Partition, expected, start)
	}
	return p
}

func (m *member) warnDeleted(topic string, index int32, from, end int64) {
	m.log.Warn("Kafka deleted records before this group had read them", "topic", topic, "partition", index, "from", from, "to", end-1)
}

func (m *member) revoked(ctx context.Context, client *kgo.Client, leaving map[string][]int32) {
	if len(leaving) == 0 || m.closing.Load() {
		return
	}
	wait, cancel := context.WithTimeout(ctx, handoverLimit)
	defer cancel()
	for poll := time.Tick(10 * time.Millisecond); !m.seal(leaving) && wait.Err() == nil; {
		<-poll
	}
	m.committing.Lock()
	defer m.committing.Unlock()
	m.commitLocked(ctx, client)
	m.drop(leaving)
	m.log.Debug("partitions handed over", "partitions", fmt.Sprint(leaving))
}

// commit saves the offsets. A failure costs no record, only repeats, so it is
// logged, once until a commit succeeds.
func (m *member) commit(ctx context.Context, client *kgo.Client) {
	m.committing.Lock()
	defer m.committing.Unlock()
	m.commitLocked(ctx, client)
}

func (m *member) commitLocked(ctx context.Context, client *kgo.Client) {
	offsets := m.uncommitted()
	if len(offsets) == 0 {
		return
	}
	limited, cancel := context.WithTimeout(ctx, requestLimit)
	defer cancel()
	var failure error
	client.CommitOffsetsSync(limited, offsets, func(_ *kgo.Client, _ *kmsg.OffsetCommitRequest, response *kmsg.OffsetCommitResponse, err error) {
		if failure = err; err == nil {
			failure = m.confirm(offsets, response)
		}
	})
	stuck := failure != nil && ctx.Err() == nil
	if m.closing.Load() && stuck {
		m.log.Warn("cannot commit the last offsets to Kafka; their records will be read again", "cause", failure.Error())
	} else if stuck && !m.commitsStuck && !errors.Is(failure, kerr.RebalanceInProgress) {
		m.log.Warn("cannot commit offsets to Kafka; trying again every second", "cause", failure.Error())
	}
	m.commitsStuck = stuck
}

// confirm notes the offsets that the broker took, and returns why it refused one.
func (m *member) confirm(sent map[string]map[int32]kgo.EpochOffset, response *kmsg.OffsetCommitResponse) (refusal error) {
	for _, topic := range response.Topics {
		for _, result := range topic.Partitions {
			if err := kerr.ErrorForCode(result.ErrorCode); err != nil {
				refusal = err
			} else if at, ok := sent[topic.Topic][result.Partition]; ok {
				m.update(topic.Topic, result.Partition, func(p *partition) { p.committed = at.Offset })
			}
		}
	}
	return refusal
}

// refreshEnds asks where the partitions end, which no fetch tells while the
// spout is held back. If that fails, the lag is only stale.
func (m *member) refreshEnds(ctx context.Context, client *kgo.Client) {
	topics, _ := m.lag()
	if len(topics) == 0 {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, requestLimit)
	defer cancel()
	ends, _ := kadm.NewClient(client).ListEndOffsets(ctx, slices.Collect(maps.Keys(topics))...)
	ends.Each(func(end kadm.ListedOffset) {
		if end.Err == nil {
			m.update(end.Topic, end.Partition, func(p *partition) { p.end = end.Offset })
		}
	})
}
