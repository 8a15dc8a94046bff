package runtime_test

import (
	"context"
	"fmt"
	"log"

	"github.com/stormhost/stormhost/builtin"
	"github.com/stormhost/stormhost/runtime"
	"github.com/stormhost/stormhost/shell"
	"github.com/stormhost/stormhost/topology"
)

func Example() {
	t := topology.New("words")
	t.Spout("lines", builtin.Values("hello storm")).Outputs("line")
	t.Bolt("split", shell.Command("python3", "testdata/split.py")).Outputs("word").Shuffle("lines")
	t.Bolt("print", topology.Func(func(in topology.Tuple, _ topology.Emitter) error {
		_, err := fmt.Println(in.Field("word"))
		return err // nil acks the tuple, an error fails it
	})).Shuffle("split")

	// Run returns when the input has drained and every child has exited.
	if err := runtime.Run(context.Background(), t); err != nil {
		log.Fatal(err)
	}
	// Output:
	// hello
	// storm
}
