//go:build trial

package conformance_test

import (
	"flag"
	"testing"

	"github.com/stretchr/testify/assert"
)

var rounds = flag.Int("rounds", 25, "how often to check the bolt and the spout of each adapter")

// TestNoFlakes checks correct children of other people's adapters over and over.
// Run it on a busy machine: go test -tags trial -run NoFlakes -timeout 0 -v ./conformance
func TestNoFlakes(t *testing.T) {
	for round := range *rounds {
		for _, a := range othersAdapters {
			for _, kind := range []string{"bolt", "spout"} {
				cmd := a.command(t)
				cmd.Args = append(cmd.Args, kind)
				report := check(t, cmd, ordinary(kind))
				assert.NoError(t, report.Err(), "%s %s", a.name, kind)
				t.Log(round+1, a.name, kind, report.Summary())
			}
		}
	}
}
