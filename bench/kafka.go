package main

import (
	"context"
	"crypto/rand"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/stormhost/stormhost/internal/testenv"
)

const topic = "sentences"

// kafkaWordCount reads the topic from its start, as a new group each time.
var kafkaWordCount = workload{input: sentences(1_500_000), yield: wordsPerLine, kafka: true, unusual: true, needs: []program{broker}, describe: func(addr string, n int) description {
	spout := component{Builtin: "kafka", With: map[string]any{"brokers": []string{addr}, "topic": topic, "group": rand.Text()}}
	return from(spout).then(shuffle, python("split", n, "split.py")).then(byKey, counter)
}}

// topic returns the address of a broker whose topic holds the input. The
// broker runs from its first use to the end, so its rows come last.
func (b *bench) topic(in input) (string, error) {
	if b.broker != nil {
		return b.broker.Addr, nil
	}
	k, err := testenv.NewKafka(b.path("tmp"), "num.partitions=4")
	if err != nil {
		return "", err
	}
	if err = k.Start(); err == nil {
		err = produce(k.Addr, b.scaled(in.lines), in.source())
	}
	if err != nil {
		k.Kill()
		return "", err
	}
	b.broker = k
	return k.Addr, nil
}

func produce(addr string, lines int, next func(int) string) error {
	client, err := kgo.NewClient(kgo.SeedBrokers(addr), kgo.DefaultProduceTopic(topic), kgo.AllowAutoTopicCreation())
	if err != nil {
		return err
	}
	defer client.Close()
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Minute)
	defer cancel()
	results := kgo.AbortingFirstErrPromise(client)
	for i := range lines {
		client.Produce(ctx, kgo.StringRecord(next(i)), results.Promise())
	}
	return results.Err()
}
