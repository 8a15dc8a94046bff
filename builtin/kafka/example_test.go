package kafka_test

import (
	"context"
	"log"

	"github.com/twmb/franz-go/pkg/kfake"

	"github.com/stormhost/stormhost/builtin"
	"github.com/stormhost/stormhost/builtin/kafka"
	"github.com/stormhost/stormhost/runtime"
	"github.com/stormhost/stormhost/topology"
)

func Example() {
	cluster := kfake.MustCluster(kfake.SeedTopics(1, "weather")) // stands in for real brokers
	brokers := cluster.ListenAddrs()

	t := topology.New("round-trip")
	t.Spout("days", builtin.Values([]any{"monday", "rain"}, []any{"tuesday", "sun"})).Outputs("key", "value")
	t.Bolt("write", &kafka.Bolt{Brokers: brokers, Topic: "weather"}).Shuffle("days")
	t.Spout("read", &kafka.Spout{Brokers: brokers, Topic: kafka.List{"weather"}}).Outputs("topic", "partition", "offset", "key", "value")
	t.Bolt("print", &builtin.Print{}).Shuffle("read")

	host := runtime.Host{MaxTuples: 4}
	if err := host.Run(context.Background(), t); err != nil {
		log.Fatal(err)
	}
	cluster.Close()
	// Output:
	// ["weather",0,0,"monday","rain"]
	// ["weather",0,1,"tuesday","sun"]
}
