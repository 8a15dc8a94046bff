package kafka

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/stormhost/stormhost/internal/text"
	"github.com/stormhost/stormhost/multilang"
	"github.com/stormhost/stormhost/topology"
)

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

func (p *producer) Open(ctx context.Context, info *topology.Info, out topology.Emitter) error {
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
	opts := []kgo.Opt{kgo.DefaultProduceTopic(p.bolt.Topic), kgo.AllowAutoTopicCreation()}
	if p.bolt.MaxBytes != 0 {
		opts = append(opts, kgo.ProducerBatchMaxBytes(p.bolt.MaxBytes))
	}
	return out.Wait(func() (err error) {
		p.client, err = p.bolt.connection().dial(ctx, info.Log, opts...)
		return err
	})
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
	var outcomes sync.WaitGroup
	outcomes.Add(len(p.batch))
	for i := range p.batch {
		sent := &p.batch[i]
		p.client.Produce(p.ctx, sent.record, func(_ *kgo.Record, err error) {
			sent.err = err
			outcomes.Done()
		})
	}
	if err := p.client.Flush(p.ctx); err != nil {
		return err
	}
	outcomes.Wait() // Flush does not wait for a record that was refused at once.
	return p.ctx.Err()
}

func (p *producer) Close() error {
	p.client.Close()
	return nil
}
