package kafka

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/stormhost/stormhost/internal/text"
	"github.com/stormhost/stormhost/multilang"
	"github.com/stormhost/stormhost/topology"
)

// Bolt writes each tuple as a record, and acks it once all in-sync replicas
// have it. While the brokers are down it waits, and the tuple does not time out.
//
// A string is written as UTF-8, null as no bytes, and any other value as JSON.
// A key chooses the partition as it does for Kafka's Java client.
type Bolt struct {
	// Brokers are HOST:PORT. An item may be a list with commas.
	Brokers []string `yaml:"brokers" required:"true" single:"true" doc:"HOST:PORT of one or more brokers."`
	Topic   string   `yaml:"topic" required:"true" doc:"The topic to write to."`
	// Key names the field with the record's key. Empty means "key", if there is one.
	Key string `yaml:"key" doc:"The field with the record's key. The default is key, if there is one."`
	// Value names the field with the record's value. Empty means "message", "value"
	// or the only field, and failing those the whole tuple as a JSON array.
	Value string `yaml:"value" doc:"The field with the record's value. The default is message, value, the only field, or else the whole tuple."`
	// Encoding is "utf-8", the default, or "base64" if the value is to be decoded.
	Encoding string `yaml:"encoding" enum:"utf-8,base64" doc:"base64 decodes each value, for binary topics."`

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

// A producer is one task of a [Bolt]. It sends each batch of tuples together.
type producer struct {
	bolt   *Bolt
	base64 bool
	ctx    context.Context
	client *kgo.Client
	batch  []outgoing
}

type outgoing struct {
	tuple  topology.Tuple
	record *kgo.Record
	err    error
}

func (p *producer) Open(ctx context.Context, info *topology.Info, _ topology.Emitter) (err error) {
	if err := p.bolt.check(); err != nil {
		return err
	}
	for source, streams := range info.SourceFields {
		for _, fields := range streams {
			for _, name := range []string{p.bolt.Key, p.bolt.Value} {
				if name != "" && source != multilang.SystemComponent && !slices.Contains(fields, name) {
					return fmt.Errorf("%q emits no field %q, only %q%s", source, name, fields, text.Suggest(name, fields))
				}
			}
		}
	}
	p.ctx = ctx
	p.base64, _ = isBase64(p.bolt.Encoding) // checked above
	p.client, err = p.bolt.connection().dial(ctx, info.Log, kgo.DefaultProduceTopic(p.bolt.Topic), kgo.AllowAutoTopicCreation())
	return err
}

func (p *producer) Process(in topology.Tuple, _ topology.Emitter) (err error) {
	if in.IsTick() {
		return nil
	}
	key, value := p.bolt.locate(in.Fields)
	record := &kgo.Record{Value: in.Raw}
	if key >= 0 {
		if record.Key, err = toBytes(in.Value(key), false); err != nil {
			return fmt.Errorf("field %q: %w", in.Fields[key], err)
		}
	}
	if value >= 0 {
		if record.Value, err = toBytes(in.Value(value), p.base64); err != nil {
			return fmt.Errorf("field %q: %w", in.Fields[value], err)
		}
	}
	p.batch = append(p.batch, outgoing{tuple: in, record: record})
	return topology.ErrHold
}

func (p *producer) Flush(out topology.Emitter) error {
	if err := out.Wait(p.send); err != nil {
		return topology.Fatal(err)
	}
	for _, sent := range p.batch {
		if sent.err == nil {
			out.Ack(sent.tuple)
			continue
		}
		err := fmt.Errorf("writing to Kafka topic %q: %w", p.bolt.Topic, sent.err)
		if denied(err) || errors.Is(err, kerr.UnknownTopicOrPartition) {
			return topology.Fatal(err)
		}
		out.Fail(sent.tuple, err)
	}
	clear(p.batch)
	p.batch = p.batch[:0]
	return nil
}

// send waits for the outcome of every record. It fails only if the run is killed.
func (p *producer) send() error {
	for i := range p.batch {
		sent := &p.batch[i]
		p.client.Produce(p.ctx, sent.record, func(_ *kgo.Record, err error) { sent.err = err })
	}
	return cmp.Or(p.client.Flush(p.ctx), p.ctx.Err())
}

func (p *producer) Close() error {
	p.client.Close()
	return nil
}
