package conformance_test

import (
	"context"
	"fmt"
	"log"

	"github.com/stormhost/stormhost/conformance"
	"github.com/stormhost/stormhost/shell"
)

func ExampleCheck() {
	bolt := shell.Command("python3", "testdata/reference/reference.py", "bolt")
	report, err := conformance.Check(context.Background(), bolt, conformance.Options{
		Inputs: [][]any{{"echo", "to be"}},
		Run:    []string{"ack", "log/text"},
	})
	if err != nil {
		log.Fatal(err)
	}
	for _, result := range report.Results {
		fmt.Println(result)
	}
	fmt.Println(report.Err())
	// Output:
	// -     bolt/log/text: not run: it sent no log frame
	// ok    bolt/ack/id
	// ok    bolt/ack/once
	// ok    bolt/ack/not-heartbeat
	// <nil>
}
