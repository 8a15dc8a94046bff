package kafka

import (
	"context"
	"errors"
	"fmt"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
)

const pollSize = 1000

// A batch is records of one partition, or the error that ends the spout.
type batch struct {
	partition *partition
	records   []*kgo.Record
	err       error
}

// poll hands fetched records to Next. It has its own goroutine because a poll
// waits for a handover, which waits for acks.
func (c *consumer) poll(ctx context.Context) {
	var lastWarning string
	for ctx.Err() == nil {
		var batches []batch
		c.client.PollRecords(ctx, pollSize).EachPartition(func(fetch kgo.FetchTopicPartition) {
			if len(fetch.Records) > 0 {
				batches = append(batches, batch{partition: c.member.fetched(fetch), records: fetch.Records})
			}
			switch err := fetch.Err; {
			case err == nil || ctx.Err() != nil || errors.Is(err, kerr.UnknownTopicOrPartition):
			case denied(err):
				batches = append(batches, batch{err: fmt.Errorf("reading from Kafka%s: %w", ofTopic(fetch.Topic), err)})
				c.member.joined()
			case err.Error() != lastWarning:
				lastWarning = err.Error()
				c.member.log.Warn("reading from Kafka" + ofTopic(fetch.Topic) + ": " + lastWarning)
			}
		})
		c.client.AllowRebalance()
		for _, b := range batches {
			select {
			case c.batches <- b:
			case <-ctx.Done():
			}
		}
	}
}

func ofTopic(topic string) string {
	if topic == "" {
		return ""
	}
	return fmt.Sprintf(" topic %q", topic)
}

// hasTopics reports whether there is anything to read yet, and warns of what is missing.
func (c *consumer) hasTopics(ctx context.Context) bool {
	ctx, cancel := context.WithTimeout(ctx, requestLimit)
	defer cancel()
	topics, err := kadm.NewClient(c.client).ListTopics(ctx, c.spout.Topic.names()...)
	if err != nil {
		return false // The client meets the same error, and poll reports it.
	}
	found := false
	for name, topic := range topics {
		if errors.Is(topic.Err, kerr.UnknownTopicOrPartition) {
			c.member.log.Warn("Kafka has no such topic; waiting for it", "topic", name)
		}
		found = found || topic.Err == nil && c.spout.reads(name)
	}
	if !found && c.spout.Pattern != "" {
		c.member.log.Warn("no Kafka topic matches; waiting for one", "pattern", c.spout.Pattern)
	}
	return found
}
