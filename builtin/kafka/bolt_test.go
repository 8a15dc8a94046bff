package kafka_test

import (
	"crypto/rand"
	"encoding/hex"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/stormhost/stormhost/builtin"
	"github.com/stormhost/stormhost/builtin/kafka"
	"github.com/stormhost/stormhost/multilang"
)

func (b *broker) written() (records []string) {
	b.each(func(r *kgo.Record) { records = append(records, fmt.Sprintf("%s=%s", r.Key, r.Value)) })
	return records
}

func TestAnyBytesPassFromTopicToTopic(t *testing.T) {
	samples := [][]byte{nil, {}, []byte("é😀\"\n\x00\ufffd"), {0xff, 0}, {0xed, 0xa0, 0x80}, []byte(`{"$base64":"AA=="}`)}
	for _, encoding := range []string{"utf-8", "base64"} {
		t.Run(encoding, func(t *testing.T) {
			b := fakeBroker(t, 1)
			for _, sample := range samples {
				b.produce(&kgo.Record{Key: sample, Value: sample})
			}
			spout, bolt := b.spout(), b.bolt()
			spout.Encoding, bolt.Encoding = encoding, encoding
			r := b.rig(spout, bolt)
			require.NoError(t, r.run(int64(len(samples))))

			var keys, values [][]byte
			b.each(func(r *kgo.Record) { keys, values = append(keys, r.Key), append(values, r.Value) })
			assert.Equal(t, samples, keys)
			assert.Equal(t, samples, values)
			assert.Equal(t, 1, strings.Count(r.log.String(), "is not UTF-8"))
			assert.Contains(t, r.log.String(), "offset 3")
		})
	}
}

func TestARecordLargerThanAFetch(t *testing.T) {
	b := fakeBroker(t, 1, kfake.BrokerConfigs(map[string]string{"message.max.bytes": "4000000"}))
	large := make([]byte, 1<<20)
	_, _ = rand.Read(large) // never fails
	value := hex.EncodeToString(large)
	bolt := b.bolt()
	bolt.Topic, bolt.MaxBytes = "in", 4_000_000
	require.NoError(t, b.rig(builtin.Values(value), bolt, "line").run(0))
	var got list
	require.NoError(t, b.rig(b.spout(), got.bolt()).run(1))
	assert.True(t, got.String() == value)
}

func TestWhichFieldsAreWritten(t *testing.T) {
	b := fakeBroker(t, 1)
	named := b.bolt()
	named.Key, named.Value = "word", "count"
	pair := builtin.Values([]any{multilang.Value(`"\ud83d\ude00"`), 2})
	require.NoError(t, b.rig(pair, named, "word", "count").run(0))
	require.NoError(t, b.rig(pair, b.bolt(), "message", "key").run(0))
	require.NoError(t, b.rig(pair, b.bolt(), "word", "count").run(0))
	require.NoError(t, b.rig(builtin.Values("alone"), b.bolt(), "line").run(0))
	assert.Equal(t, []string{"😀=2", "2=😀", `=["\ud83d\ude00",2]`, "=alone"}, b.written())

	assert.ErrorContains(t, b.rig(pair, named, "words", "count").run(0), `"in" emits no field "word"`)
}

func TestARecordThatCannotBeWrittenFailsAlone(t *testing.T) {
	b := fakeBroker(t, 1)
	bolt := b.bolt()
	bolt.MaxBytes = 1000
	var letters list
	r := b.rig(builtin.Values("a", multilang.Value(`"\ud83d"`), "b", strings.Repeat("x", 2000)), bolt, "line")
	r.host.DeadLetters = &letters
	require.Error(t, r.run(0))
	assert.Equal(t, []string{"=a", "=b"}, b.written())
	assert.Contains(t, letters.String(), "lone surrogate")
	assert.Contains(t, letters.String(), "MESSAGE_TOO_LARGE")
}

func TestNoAckComesBeforeTheBrokers(t *testing.T) {
	b := fakeBroker(t, 1)
	asked, answer := make(chan int16, 1), make(chan struct{})
	b.fake.ControlKey(int16(kmsg.Produce), func(request kmsg.Request) (kmsg.Response, error, bool) {
		b.fake.DropControl()
		asked <- request.(*kmsg.ProduceRequest).Acks
		b.fake.SleepControl(func() { <-answer })
		return nil, nil, false
	})
	r := b.rig(builtin.Values("a"), b.bolt(), "line")
	stop := r.start()

	assert.EqualValues(t, -1, <-asked, "all replicas")
	assert.Zero(t, r.stats().Acked)
	close(answer)
	stop()
	assert.EqualValues(t, 1, r.stats().Acked)
}

func TestATopicThatCannotBeMadeEndsTheRun(t *testing.T) {
	b := fakeBroker(t, 1)
	r := b.rig(builtin.Values("a"), &kafka.Bolt{Brokers: b.addrs, Topic: "missing"}, "line")
	require.ErrorContains(t, r.run(0), `writing to Kafka topic "missing"`)
	assert.Zero(t, r.stats().Acked)
}
