package kafka

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/stormhost/stormhost/multilang"
	"github.com/stormhost/stormhost/topology"
)

// patience is the longest that Next waits before it lets the host bring acks.
const patience = 50 * time.Millisecond

// A consumer is one task of a [Spout]. While the topology has no room it polls
// no more, so the client stops fetching, but it stays in its group and commits.
type consumer struct {
	spout *Spout
	flush func() // sends on what was emitted, without the host's delay

	member   *member
	client   *kgo.Client
	out      topology.Emitter
	ctx      context.Context // the client's
	abort    context.CancelFunc
	stopWork context.CancelFunc
	workers  sync.WaitGroup

	batches chan batch
	batch   batch // what is left of the one being emitted
	base64  bool
	tuple   []byte
	warned  bool // of bytes that are not UTF-8
}

func (c *consumer) Open(ctx context.Context, info *topology.Info, out topology.Emitter) error {
	return out.Wait(func() error { return c.open(ctx, info, out) })
}

func (c *consumer) open(ctx context.Context, info *topology.Info, out topology.Emitter) error {
	opts, err := c.spout.options()
	if err != nil {
		return err
	}
	c.base64, _ = isBase64(c.spout.Encoding) // checked by options
	name, _ := info.Conf[topology.KeyName].(string)
	group := cmp.Or(c.spout.Group, cmp.Or(name, "stormhost")+"-"+info.ComponentID)

	// A rebalance may have to wait for a dead member's session to end.
	joining, joined := context.WithTimeout(info.Stopping, c.spout.session()+connectLimit)
	defer joined()
	c.member = &member{log: info.Log, latest: c.spout.latest(), ignoreCommits: c.spout.IgnoreCommits, joined: joined}
	c.ctx, c.abort = context.WithCancel(ctx)
	opts = slices.Concat(opts, c.member.options(), []kgo.Opt{kgo.ConsumerGroup(group)})
	if c.client, err = c.spout.connection().dial(c.ctx, info.Log, opts...); err != nil {
		c.abort()
		return err
	}

	c.out, c.batches = out, make(chan batch)
	var work context.Context
	work, c.stopWork = context.WithCancel(c.ctx)
	c.workers.Go(func() { c.poll(work) })
	c.workers.Go(func() { every(work, time.Second, func() { c.member.commit(work, c.client); c.reportLag() }) })
	c.workers.Go(func() { every(work, 5*time.Second, func() { c.member.refreshEnds(work, c.client) }) })

	// Joining counts as starting, so that --for and --until-idle do not time it.
	if c.hasTopics(work) {
		notice := time.AfterFunc(5*time.Second, func() { info.Log.Info("waiting for the Kafka group to rebalance", "group", group) })
		<-joining.Done()
		notice.Stop()
	}
	return nil
}

func every(ctx context.Context, period time.Duration, f func()) {
	for tick := time.Tick(period); ; {
		select {
		case <-ctx.Done():
			return
		case <-tick:
			f()
		}
	}
}

func (c *consumer) reportLag() {
	_, lag := c.member.lag()
	c.out.Metric(MetricLag, float64(lag))
}

// Next emits one record, which keeps to topology.max.spout.pending.
func (c *consumer) Next(ctx context.Context, out topology.Emitter) error {
	for {
		if len(c.batch.records) == 0 {
			c.flush()
			select {
			case c.batch = <-c.batches:
			case <-ctx.Done():
				return ctx.Err()
			case <-time.After(patience):
				return nil
			}
			if c.batch.err != nil {
				return c.batch.err
			}
		}
		record := c.batch.records[0]
		c.batch.records = c.batch.records[1:]
		switch receipt := c.member.take(c.batch.partition, record); {
		case receipt == nil:
			c.batch = batch{}
		case record.Attrs.IsControl():
			c.member.finish(receipt)
		default:
			return out.Send(topology.Message{Raw: c.encode(record), ID: receipt})
		}
	}
}

func (c *consumer) encode(record *kgo.Record) multilang.Value {
	t, _ := multilang.AppendString(append(c.tuple[:0], '['), record.Topic) // Kafka's names are ASCII.
	t = strconv.AppendInt(append(t, ','), int64(record.Partition), 10)
	t = strconv.AppendInt(append(t, ','), record.Offset, 10)
	t, keyWrapped := appendBytes(append(t, ','), record.Key, false)
	t, valueWrapped := appendBytes(append(t, ','), record.Value, c.base64)
	if (keyWrapped || valueWrapped) && !c.warned {
		c.warned = true
		c.member.log.Warn(fmt.Sprintf(`%s is not UTF-8; every such key or value is emitted as {%q: "..."}`,
			describe(record.Topic, record.Partition, record.Offset), bytesKey))
	}
	t = append(t, ']')
	c.tuple = t
	return t
}

func describe(topic string, partition int32, offset int64) string {
	return fmt.Sprintf("the record at offset %d of topic %q, partition %d,", offset, topic, partition)
}

func (c *consumer) Ack(id any) error {
	c.member.finish(id.(*receipt))
	return nil
}

// Abandon leaves the record open, so that no commit passes it.
func (c *consumer) Abandon(id any, cause error) error {
	r := id.(*receipt)
	return fmt.Errorf("%s keeps failing: %w; to save such records and go on, run with --dead-letters FILE",
		describe(r.partition.topic, r.partition.index, r.at.Offset), cause)
}

func (c *consumer) Close() error {
	defer c.abort()
	defer time.AfterFunc(requestLimit+time.Second, c.abort).Stop() // A broker that is down does not hold up the end.
	c.stopWork()
	c.workers.Wait()
	c.member.closing.Store(true)
	c.member.commit(c.ctx, c.client)
	c.reportLag()
	c.client.CloseAllowingRebalance()
	return nil
}
