package kafka

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/stormhost/stormhost/topology"
)

// MetricLag is the metric by which each task of a [Spout] reports how many
// records of its partitions are not yet finished.
const MetricLag = "kafka_lag"

const (
	defaultSession = 10 * time.Second
	// maxFetch bounds what waits in memory, for each broker, before it is unzipped.
	// A larger record still comes, alone.
	maxFetch = 1 << 20
)

// Spout reads topics, with each task as a member of a consumer group. It emits
// topic, partition, offset, key and value.
//
// It commits an offset only when every record before it is acked or saved as a
// dead letter. A record that keeps failing and cannot be saved ends the run.
type Spout struct {
	// Brokers are HOST:PORT.
	Brokers List `yaml:"brokers" required:"true" doc:"HOST:PORT of one or more brokers."`
	Topic   List `yaml:"topic" doc:"One or more topics."`
	// Pattern, instead of Topic, is a regular expression for whole names of topics.
	Pattern string `yaml:"pattern" doc:"A regular expression for whole names of topics, instead of topic."`
	// Group is the consumer group. Empty means TOPOLOGY-SPOUT, from their names.
	Group string `yaml:"group" doc:"The consumer group. The default is TOPOLOGY-SPOUT."`
	// Start is where a partition without a commit starts: "earliest", the default,
	// or "latest".
	Start string `yaml:"start" enum:"earliest,latest" doc:"Where to start if the group has no offset. The default is earliest."`
	// IgnoreCommits applies Start to all partitions that a task first gets.
	IgnoreCommits bool `yaml:"ignore_commits" doc:"Go by start at every run, whatever was committed."`
	// ReadCommitted leaves out the records of open and aborted transactions.
	ReadCommitted bool `yaml:"read_committed" doc:"Leave out records of open and aborted transactions."`
	// Encoding is "utf-8", the default, or "base64" to emit every value as that.
	Encoding string `yaml:"encoding" enum:"utf-8,base64" doc:"base64 emits every value as that, for binary topics."`
	// SessionTimeout is how long the group waits for a dead member; zero means 10 s.
	SessionTimeout time.Duration `yaml:"session_timeout" doc:"How long the group waits for a dead member. The default is 10s."`

	ClientID string `yaml:"client_id" doc:"The name in the brokers' logs and quotas. The default is stormhost."`
	TLS      *TLS   `yaml:"tls" doc:"Encryption; {} trusts the system's authorities."`
	SASL     *SASL  `yaml:"sasl" doc:"How to log in."`

	dir string
}

// Prepare implements builtin.Options. It connects to nothing.
func (s *Spout) Prepare(dir string) error {
	s.dir = dir
	if _, err := s.options(); err != nil {
		return err
	}
	_, err := s.connection().options()
	return err
}

// Outputs returns the fields of Storm's own spout.
func (*Spout) Outputs([]string) []string {
	return []string{"topic", "partition", "offset", "key", "value"}
}

// Run implements [topology.Component].
func (s *Spout) Run(ctx context.Context, task topology.Task) error {
	return topology.SpoutOf(func() *consumer { return &consumer{spout: s, flush: task.Flush} }).Run(ctx, task)
}

func (s *Spout) connection() connection {
	return connection{brokers: s.Brokers, clientID: s.ClientID, tls: s.TLS, sasl: s.SASL, dir: s.dir}
}

func (s *Spout) session() time.Duration { return cmp.Or(s.SessionTimeout, defaultSession) }
func (s *Spout) latest() bool           { return strings.EqualFold(s.Start, "latest") }

// options checks what is particular to a consumer.
func (s *Spout) options() ([]kgo.Opt, error) {
	if _, err := isBase64(s.Encoding); err != nil {
		return nil, err
	}
	opts := []kgo.Opt{
		kgo.SessionTimeout(s.session()),
		kgo.HeartbeatInterval(min(time.Second, s.session()/3)), // A heartbeat is how it hears of a rebalance.
		kgo.FetchMaxBytes(maxFetch),
		kgo.FetchMaxWait(500 * time.Millisecond), // A new partition waits for the fetch under way.
		kgo.KeepControlRecords(),                 // They have offsets, which must be committed too.
	}
	if s.latest() {
		opts = append(opts, kgo.ConsumeStartOffset(kgo.NewOffset().AtEnd()))
	} else if s.Start != "" && !strings.EqualFold(s.Start, "earliest") {
		return nil, fmt.Errorf("start must be earliest or latest, not %q", s.Start)
	}
	if s.ReadCommitted {
		opts = append(opts, kgo.FetchIsolationLevel(kgo.ReadCommitted()))
	}
	topics := s.Topic.names()
	if (len(topics) == 0) == (s.Pattern == "") {
		return nil, errors.New("give either topic or pattern")
	}
	if s.Pattern == "" {
		return append(opts, kgo.ConsumeTopics(topics...)), checkTopics(topics...)
	}
	if _, err := regexp.Compile(s.Pattern); err != nil {
		return nil, fmt.Errorf("pattern: %w", err)
	}
	return append(opts, kgo.ConsumeTopics(s.wholePattern()), kgo.ConsumeRegex(), kgo.MetadataMaxAge(s.session())), nil
}

func (s *Spout) wholePattern() string { return "^(?:" + s.Pattern + ")$" }

// reads reports whether a topic that the broker listed is one to read.
func (s *Spout) reads(topic string) bool {
	matches, _ := regexp.MatchString(s.wholePattern(), topic) // checked by options
	return s.Pattern == "" || matches
}

func checkTopics(topics ...string) error {
	const legal = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-"
	for _, topic := range topics {
		if topic == "" || strings.Trim(topic, legal) != "" {
			return fmt.Errorf("topic %q may hold only letters, digits, dots, dashes and underscores", topic)
		}
	}
	return nil
}
