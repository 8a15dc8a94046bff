package stormtest_test

import (
	"context"
	"fmt"
	"log"
	"slices"
	"testing"

	"github.com/stormhost/stormhost/shell"
	"github.com/stormhost/stormhost/stormtest"
)

func Example() {
	t := new(exampleT) // in a test, its own *testing.T
	defer t.end()

	bolt := stormtest.StartBolt(t, shell.Command("python3", "testdata/bolts.py", "Split"))
	res := bolt.Send("to be")
	fmt.Println(res.Values(), res.Acked)
	// Output: [[to] [be]] true
}

// exampleT lets an example stand in for a test.
type exampleT struct {
	testing.TB
	cleanups []func()
}

func (t *exampleT) Helper()                           {}
func (t *exampleT) Context() context.Context          { return context.Background() }
func (t *exampleT) Fatalf(format string, args ...any) { log.Panicf(format, args...) }
func (t *exampleT) Cleanup(f func())                  { t.cleanups = append(t.cleanups, f) }

func (t *exampleT) end() {
	for _, f := range slices.Backward(t.cleanups) {
		f()
	}
}
