package nimbus_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/sasl/plain"

	"github.com/stormhost/stormhost/internal/testenv"
)

const (
	password     = "a-secret-of-the-broker"
	lineCount    = 500
	wordsPerLine = 8
)

func (c cluster) testKafkaToKafka(t *testing.T) {
	broker := testenv.StartKafka(t,
		"num.partitions=3",
		"listener.security.protocol.map=PLAINTEXT:SASL_PLAINTEXT,CONTROLLER:PLAINTEXT",
		"inter.broker.listener.name=PLAINTEXT",
		"sasl.enabled.mechanisms=PLAIN",
		"sasl.mechanism.inter.broker.protocol=PLAIN",
		fmt.Sprintf(`listener.name.plaintext.plain.sasl.jaas.config=org.apache.kafka.common.security.plain.PlainLoginModule required `+
			`username="tester" password=%[1]q user_tester=%[1]q;`, password),
	)
	want := produceLines(t, kafkaClient(t, broker))
	// Reading a topic creates it.
	local, onStorm := kafkaClient(t, broker, kgo.ConsumeTopics("local")), kafkaClient(t, broker, kgo.ConsumeTopics("storm"))
	settings := []string{"testdata/kafka", "--set", "broker=" + broker.Addr, "--set", "password=" + password}

	c.must(t, append([]string{"run", "--set", "to=local", "--max-tuples", fmt.Sprint(lineCount)}, settings...)...)
	assert.Equal(t, want, readCounts(t, local))

	c.removeAtEnd(t, "kafka-count")
	out := c.must(t, append([]string{"submit", "--set", "to=storm", "--workers", "2", "--wait"}, settings...)...)
	assert.Equal(t, want, readCounts(t, onStorm))
	assert.Zero(t, c.await(t, "kafka-count", "lines", acked(lineCount)).Failed)
	assert.EqualValues(t, lineCount*wordsPerLine, c.await(t, "kafka-count", "counts", acked(lineCount*wordsPerLine)).Acked)

	log, processes := c.WorkerLog("kafka-count"), commandLinesAndEnvironments()
	require.Contains(t, log, "handshake: ")
	require.Contains(t, processes, "serve-builtin")
	assert.False(t, strings.Contains(out+log+processes, password), "the password has leaked")
}

func kafkaClient(t *testing.T, broker *testenv.Kafka, opts ...kgo.Opt) *kgo.Client {
	client, err := kgo.NewClient(append(opts, kgo.SeedBrokers(broker.Addr), kgo.AllowAutoTopicCreation(),
		kgo.SASL(plain.Auth{User: "tester", Pass: password}.AsMechanism()))...)
	require.NoError(t, err)
	t.Cleanup(client.Close)
	return client
}

// produceLines returns how often each word occurs in what it sends.
func produceLines(t *testing.T, client *kgo.Client) map[string]int {
	random, counts := rand.New(rand.NewPCG(1, 2)), map[string]int{}
	var records []*kgo.Record
	for i := range lineCount {
		words := make([]string, wordsPerLine)
		for j := range words {
			words[j] = fmt.Sprint("wörd", random.IntN(50))
			counts[words[j]]++
		}
		records = append(records, &kgo.Record{Topic: "lines", Key: fmt.Append(nil, i), Value: []byte(strings.Join(words, " "))})
	}
	require.NoError(t, client.ProduceSync(t.Context(), records...).FirstErr())
	return counts
}

// readCounts returns each word's highest count, once there is a record for every word sent.
func readCounts(t *testing.T, client *kgo.Client) map[string]int {
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	counts := map[string]int{}
	for seen := 0; seen < lineCount*wordsPerLine; {
		for record := range client.PollFetches(ctx).RecordsAll() {
			count, err := strconv.Atoi(string(record.Value))
			require.NoError(t, err)
			counts[string(record.Key)] = max(counts[string(record.Key)], count)
			seen++
		}
		require.NoError(t, ctx.Err(), "after %d records", seen)
	}
	return counts
}

// commandLinesAndEnvironments covers the test's own processes, since it has its own /proc.
func commandLinesAndEnvironments() string {
	var all strings.Builder
	for _, pattern := range []string{"/proc/[0-9]*/cmdline", "/proc/[0-9]*/environ"} {
		files, _ := filepath.Glob(pattern)
		for _, file := range files {
			content, _ := os.ReadFile(file) // the process may have ended
			all.Write(content)
		}
	}
	return all.String()
}
