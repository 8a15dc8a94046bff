// Package kafka has a spout that reads from Apache Kafka and a bolt that writes
// to it. Both deliver at least once. Like those of package builtin, each is a
// struct of options that is a component.
package kafka

import (
	"context"
	"errors"

	"github.com/stormhost/stormhost/builtin"
	"github.com/stormhost/stormhost/topology"
)

// Kinds returns the spout and the bolt, which are both named "kafka".
func Kinds() []builtin.Kind {
	return []builtin.Kind{
		{Name: "kafka", IsSpout: true, New: func() builtin.Options { return new(Spout) }},
		{Name: "kafka", New: func() builtin.Options { return new(Bolt) }},
	}
}

// Spout reads topics as a member of a consumer group.
type Spout struct {
	Brokers       List   `yaml:"brokers" required:"true"`
	Topic         List   `yaml:"topic"`
	Pattern       string `yaml:"pattern"`
	Group         string `yaml:"group"`
	Start         string `yaml:"start" enum:"earliest,latest"`
	IgnoreCommits bool   `yaml:"ignore_commits"`
	ReadCommitted bool   `yaml:"read_committed"`
	Encoding      string `yaml:"encoding" enum:"utf-8,base64"`
	ClientID      string `yaml:"client_id"`
	TLS           *TLS   `yaml:"tls"`
	SASL          *SASL  `yaml:"sasl"`
}

// Bolt writes each tuple as a record.
type Bolt struct {
	Brokers  List   `yaml:"brokers" required:"true"`
	Topic    string `yaml:"topic" required:"true"`
	Key      string `yaml:"key"`
	Value    string `yaml:"value"`
	Encoding string `yaml:"encoding" enum:"utf-8,base64"`
	ClientID string `yaml:"client_id"`
	TLS      *TLS   `yaml:"tls"`
	SASL     *SASL  `yaml:"sasl"`
}

var errUnfinished = topology.Fatal(errors.New("kafka is not implemented yet"))

// Prepare implements [builtin.Options].
func (*Spout) Prepare(string) error { return nil }

// Outputs returns the fields of Storm's own spout.
func (*Spout) Outputs([]string) []string {
	return []string{"topic", "partition", "offset", "key", "value"}
}

// Run implements [topology.Component].
func (*Spout) Run(context.Context, topology.Task) error { return errUnfinished }

// Prepare implements [builtin.Options].
func (*Bolt) Prepare(string) error { return nil }

// Outputs implements [builtin.Options].
func (*Bolt) Outputs([]string) []string { return nil }

// Run implements [topology.Component].
func (*Bolt) Run(context.Context, topology.Task) error { return errUnfinished }

// A List is names. In a file it may also be one string, with commas between them.
type List []string

// TLS turns on TLS.
type TLS struct {
	CAFile     string `yaml:"ca_file"`
	CertFile   string `yaml:"cert_file"`
	KeyFile    string `yaml:"key_file"`
	ServerName string `yaml:"server_name"`
}

// SASL is how to log in.
type SASL struct {
	Mechanism    string `yaml:"mechanism" enum:"PLAIN,SCRAM-SHA-256,SCRAM-SHA-512"`
	User         string `yaml:"user"`
	Password     Secret `yaml:"password"`
	PasswordFile string `yaml:"password_file"`
}

// A Secret is text that is never printed.
type Secret string
