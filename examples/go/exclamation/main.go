// Exclamation adds "!!!" to words twice, first in Python and then in a Go child
// process, and prints them from a Go function in-process.
//
//	go run ./examples/go/exclamation -for 2s
package main

import (
	"context"
	_ "embed"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"time"

	"github.com/stormhost/stormhost/runtime"
	"github.com/stormhost/stormhost/shell"
	"github.com/stormhost/stormhost/topology"
)

//go:embed exclaim.py
var exclaimScript string

func main() {
	limit := flag.Duration("for", 0, "stop after this long, instead of at Ctrl-C")
	serve := flag.Bool("serve", false, "be the exclaim bolt, as a child of stormhost or Storm")
	flag.Parse()

	var err error
	if *serve {
		err = shell.Serve(topology.Func(exclaim))
	} else {
		err = run(*limit)
	}
	if err != nil {
		log.Fatal(err)
	}
}

func run(limit time.Duration) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}

	t := topology.New("exclamation")
	t.Spout("words", topology.SpoutOf(func() *words { return new(words) })).Outputs("word").Parallelism(10)
	t.Bolt("exclaim1", shell.Command("python3", "-c", exclaimScript)).Outputs("word").Parallelism(3).Shuffle("words")
	t.Bolt("exclaim2", shell.Command(self, "-serve")).Outputs("word").Parallelism(2).Shuffle("exclaim1")
	t.Bolt("print", topology.Func(func(in topology.Tuple, _ topology.Emitter) error {
		_, err := fmt.Println(in.Field("word"))
		return err // nil acks the tuple, an error fails it
	})).Shuffle("exclaim2")

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	host := runtime.Host{For: limit}
	return host.Run(ctx, t)
}

// exclaim anchors and acks by hand, as a bolt that joins or batches would. Emit
// and returning nil do the same for the tuple being processed.
func exclaim(in topology.Tuple, out topology.Emitter) error {
	louder := topology.Message{Values: []any{in.Text(0) + "!!!"}, Anchors: []topology.Tuple{in}}
	if err := out.Send(louder); err != nil {
		return err
	}
	out.Ack(in)
	return nil
}

var weather = []string{"wind", "rain", "hail", "thunder", "lightning"}

// words is a spout that emits ten tracked words a second.
type words struct{ sent int }

func (w *words) Next(ctx context.Context, out topology.Emitter) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(100 * time.Millisecond):
	}
	word := weather[w.sent%len(weather)]
	w.sent++
	return out.Send(topology.Message{Values: []any{word}, ID: w.sent})
}
