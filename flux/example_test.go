package flux_test

import (
	"context"
	"fmt"
	"log"

	"github.com/stormhost/stormhost/flux"
)

func ExampleLoad() {
	project, err := flux.Load(context.Background(), "../examples/flux/wordcount.yaml", flux.Options{
		Values: map[string]string{"counters": "3"},
		Lookup: flux.LookupScripts, // Leave this out to pass the topology to runtime.Run.
	})
	if err != nil {
		log.Fatal(err)
	}
	for _, n := range project.Topology.Nodes {
		fmt.Println(n.Kind(), n.ID, project.Topology.Tasks(n))
	}
	// Output:
	// spout sentences 1
	// bolt split 2
	// bolt count 3
	// bolt show 1
}
