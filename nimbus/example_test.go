package nimbus_test

import (
	"context"
	"fmt"
	"log"
	"time"

	"github.com/stormhost/stormhost/nimbus"
	"github.com/stormhost/stormhost/shell"
	"github.com/stormhost/stormhost/topology"
)

func exclamation() *topology.Topology {
	const scripts = "../examples/python"
	t := topology.New("exclamation")
	t.Spout("words", &shell.Cmd{Args: []string{"python3", "words.py"}, Dir: scripts}).Outputs("word")
	t.Bolt("exclaim", &shell.Cmd{Args: []string{"python3", "exclaim.py"}, Dir: scripts}).Outputs("word").Shuffle("words")
	return t
}

func ExamplePack() {
	bundle, err := nimbus.Pack(exclamation(), nimbus.Options{Workers: 2})
	if err != nil {
		log.Fatal(err) // all that Storm could not run
	}
	fmt.Println(bundle.Name, bundle.Workers, bundle.Commands["exclaim"])
	// Output: exclamation 2 python3 exclaim.py
}

func ExampleClient_Submit() {
	bundle, err := nimbus.Pack(exclamation(), nimbus.Options{Workers: 2})
	if err != nil {
		log.Fatal(err)
	}
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Minute)
	defer cancel()
	client := nimbus.Client{Seeds: []string{"storm1.example.com:6627"}}
	if err = client.Submit(ctx, bundle); err == nil {
		err = client.Wait(ctx, bundle.Name)
	}
	fmt.Println(err)
}
