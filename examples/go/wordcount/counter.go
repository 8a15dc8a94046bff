package main

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/stormhost/stormhost/topology"
)

// counter is a bolt that counts words, and prints its table when the run ends.
// Each task has a counter of its own, so it needs no lock.
type counter map[string]int

var _ topology.Bolt = counter{}

func newCounter() counter { return counter{} }

func (c counter) Process(in topology.Tuple, _ topology.Emitter) error {
	c[in.Text(0)]++
	return nil
}

func (c counter) Close() error {
	commonestFirst := func(a, b string) int { return cmp.Or(c[b]-c[a], cmp.Compare(a, b)) }
	for _, word := range slices.SortedFunc(maps.Keys(c), commonestFirst) {
		if _, err := fmt.Printf("%s\t%d\n", word, c[word]); err != nil {
			return err
		}
	}
	return nil
}
