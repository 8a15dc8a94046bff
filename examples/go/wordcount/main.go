// Wordcount counts the words of a file with a topology embedded in a Go program.
// Its bolts are a Go child process, a Python script and a Go value in-process.
//
//	go run ./examples/go/wordcount examples/python/sentences.txt
package main

import (
	"context"
	_ "embed"
	"errors"
	"log"
	"os"
	"os/signal"
	"strings"

	"github.com/stormhost/stormhost/runtime"
	"github.com/stormhost/stormhost/shell"
	"github.com/stormhost/stormhost/topology"
)

//go:embed split.py
var splitScript string

// childFlag makes this binary the "lower" bolt. Any other binary would do.
const childFlag = "--serve-lower"

func main() {
	var err error
	switch {
	case len(os.Args) != 2:
		err = errors.New("usage: wordcount FILE")
	case os.Args[1] == childFlag:
		err = shell.Serve(topology.Func(lower))
	default:
		err = run(os.Args[1])
	}
	if err != nil {
		log.Fatal(err)
	}
}

func run(path string) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}

	t := topology.New("wordcount")
	t.Spout("lines", topology.SpoutOf(func() *lines { return &lines{path: path} })).Outputs("line")
	t.Bolt("lower", shell.Command(self, childFlag)).Outputs("line").Shuffle("lines")
	t.Bolt("split", shell.Command("python3", "-c", splitScript)).Outputs("word").Parallelism(2).Shuffle("lower")
	t.Bolt("count", topology.BoltOf(newCounter)).Fields("split", "word")

	// Run returns when the file is counted, or after Ctrl-C when what was read is.
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	return runtime.Run(ctx, t)
}

// lower's emit is anchored to its input, and returning nil acks that input.
func lower(in topology.Tuple, out topology.Emitter) error {
	return out.Emit(strings.ToLower(in.Text(0)))
}
