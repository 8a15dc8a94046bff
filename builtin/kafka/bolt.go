package kafka

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/stormhost/stormhost/topology"
)

// Bolt writes each tuple as a record, and acks it once all in-sync replicas
// have it. While the brokers are down it waits, and the tuple does not time out.
//
// A string is written as UTF-8, null as no bytes, and any other value as JSON.
// A key chooses the partition as it does for Kafka's Java client.
type Bolt struct {
	// Brokers are HOST:PORT.
	Brokers List   `yaml:"brokers" required:"true" doc:"HOST:PORT of one or more brokers."`
	Topic   string `yaml:"topic" required:"true" doc:"The topic to write to."`
	// Key names the field with the record's key. Empty means "key", if there is one.
	Key string `yaml:"key" doc:"The field with the record's key. The default is key, if there is one."`
	// Value names the field with the record's value. Empty means "message", "value"
	// or the only field, and failing those the whole tuple as a JSON array.
	Value string `yaml:"value" doc:"The field with the record's value. The default is message, value, the only field, or else the whole tuple."`
	// Encoding is "utf-8", the default, or "base64" if the value is to be decoded.
	Encoding string `yaml:"encoding" enum:"utf-8,base64" doc:"base64 decodes each value, for binary topics."`
	// MaxBytes limits a record, and a batch of them. Zero means 1,000,012, which
	// every topic takes unless it was set lower. A larger tuple fails.
	MaxBytes int32 `yaml:"max_bytes" min:"512" doc:"The largest record; at most the topic's max.message.bytes. The default is 1000012."`

	ClientID string `yaml:"client_id" doc:"The name in the brokers' logs and quotas. The default is stormhost."`
	TLS      *TLS   `yaml:"tls" doc:"Encryption; {} trusts the system's authorities."`
	SASL     *SASL  `yaml:"sasl" doc:"How to log in."`

	dir string
}

// Prepare implements builtin.Options. It connects to nothing.
func (b *Bolt) Prepare(dir string) error {
	b.dir = dir
	if err := b.check(); err != nil {
		return err
	}
	_, err := b.connection().options()
	return err
}

// Outputs implements builtin.Options.
func (*Bolt) Outputs([]string) []string { return nil }

// Run implements [topology.Component].
func (b *Bolt) Run(ctx context.Context, task topology.Task) error {
	return topology.BoltOf(func() *producer { return &producer{bolt: b} }).Run(ctx, task)
}

func (b *Bolt) connection() connection {
	return connection{brokers: b.Brokers, clientID: b.ClientID, tls: b.TLS, sasl: b.SASL, dir: b.dir}
}

func (b *Bolt) check() error {
	_, err := isBase64(b.Encoding)
	return errors.Join(err, checkTopics(b.Topic))
}

// locate returns where a tuple has its key and its value, or -1.
func (b *Bolt) locate(fields []string) (key, value int) {
	key = slices.Index(fields, cmp.Or(b.Key, "key"))
	if b.Value != "" {
		return key, slices.Index(fields, b.Value)
	}
	for _, name := range []string{"message", "value"} {
		if value = slices.Index(fields, name); value >= 0 {
			return key, value
		}
	}
	if len(fields) == 1 {
		return key, 0
	}
	return key, -1
}
