package builtin

import (
	"context"
	"log/slog"
	"math/rand/v2"
	"time"

	"github.com/stormhost/stormhost/topology"
)

// TestWords stands in for Storm's TestWordSpout: each task emits one of five
// names every 100 ms, untracked, for ever.
type TestWords struct{}

// Prepare implements [Options].
func (*TestWords) Prepare(string) error { return nil }

// Outputs implements [Options].
func (*TestWords) Outputs([]string) []string { return []string{"word"} }

// Run implements [topology.Component].
func (*TestWords) Run(ctx context.Context, task topology.Task) error {
	names := []string{"nathan", "mike", "jackson", "golda", "bertels"}
	return topology.SpoutFunc(func(ctx context.Context, out topology.Emitter) error {
		if err := sleep(ctx, 100*time.Millisecond); err != nil {
			return err
		}
		return out.Emit(names[rand.N(len(names))])
	}).Run(ctx, task)
}

// TestWordCounter stands in for Storm's class of that name. It is a [Count]
// whose first field is always called "word".
type TestWordCounter struct{}

// Prepare implements [Options].
func (*TestWordCounter) Prepare(string) error { return nil }

// Outputs implements [Options].
func (*TestWordCounter) Outputs([]string) []string { return []string{"word", "count"} }

// Run implements [topology.Component].
func (*TestWordCounter) Run(ctx context.Context, task topology.Task) error {
	return new(Count).Run(ctx, task)
}

// LogInfo stands in for Flux's LogInfoBolt: it logs each tuple, at level info.
type LogInfo struct{}

// Prepare implements [Options].
func (*LogInfo) Prepare(string) error { return nil }

// Outputs implements [Options].
func (*LogInfo) Outputs([]string) []string { return nil }

// Run implements [topology.Component].
func (*LogInfo) Run(ctx context.Context, task topology.Task) error {
	log := task.Info().Log
	return topology.Func(func(in topology.Tuple, _ topology.Emitter) error {
		if !in.IsTick() && log.Enabled(ctx, slog.LevelInfo) {
			log.Info(string(appendJSON(nil, in.Raw)), "source", in.Component, "stream", in.Stream)
		}
		return nil
	}).Run(ctx, task)
}
