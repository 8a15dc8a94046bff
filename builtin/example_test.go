package builtin_test

import (
	"context"
	"log"

	"github.com/stormhost/stormhost/builtin"
	"github.com/stormhost/stormhost/runtime"
	"github.com/stormhost/stormhost/topology"
)

func Example() {
	t := topology.New("weather")
	t.Spout("days", builtin.Values("rain", "sun", "rain")).Outputs("sky")
	t.Bolt("count", &builtin.Count{}).Outputs("sky", "count").Fields("days", "sky")
	t.Bolt("table", &builtin.Report{}).Global("count")

	if err := runtime.Run(context.Background(), t); err != nil {
		log.Fatal(err)
	}
	// Output:
	// rain	2
	// sun	1
}
