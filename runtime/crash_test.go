package runtime_test

import (
	"context"
	"errors"
	"io"
	"slices"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stormhost/stormhost/runtime"
	"github.com/stormhost/stormhost/topology"
)

func TestACrashCostsNoTupleAndKeepsTheOrder(t *testing.T) {
	for _, untracked := range []bool{false, true} {
		onFakeClock(t, func(t *testing.T, r *rig) {
			var got record[int]
			crashed := false
			r.Spout("numbers", &numbers{limit: 1000, untracked: untracked}).Outputs("n")
			r.Bolt("flaky", topology.Func(func(in topology.Tuple, out topology.Emitter) error {
				if number(in) == 500 && !crashed {
					crashed = true
					panic("once")
				}
				return relay(in, out)
			})).Outputs("n").Shuffle("numbers")
			r.Bolt("sink", sink(&got)).Shuffle("flaky")
			require.NoError(t, r.run())
			assert.Equal(t, upTo(1000), got.all())
			assert.EqualValues(t, 1, r.counts("flaky").Restarts)
			assert.EqualValues(t, 1000, r.counts("flaky").Received)
			assert.Contains(t, r.log.String(), "what it had in memory is gone")
			assert.Contains(t, r.log.String(), "redelivered after 1 restart")
		})
	}
}

func TestLostStateFailsTheRunUnlessStateless(t *testing.T) {
	for _, stateless := range []bool{false, true} {
		onFakeClock(t, func(t *testing.T, r *rig) {
			crashed := false
			r.Spout("numbers", &numbers{limit: 10}).Outputs("n")
			r.Bolt("count", topology.Func(func(in topology.Tuple, _ topology.Emitter) error {
				if number(in) == 5 && !crashed {
					crashed = true
					panic("once")
				}
				return nil
			})).Fields("numbers", "n")
			r.Node("count").Stateless = stateless
			err, loss := r.run(), new(runtime.LossError)
			if stateless {
				require.NoError(t, err)
				return
			}
			require.ErrorAs(t, err, &loss)
			assert.Equal(t, runtime.LossError{State: []string{"count"}}, *loss)
		})
	}
}

func TestPoisonCostsOneTuple(t *testing.T) {
	poison := []int{0, 137, 138, 299}
	inspect := func(in topology.Tuple) {
		if !in.IsTick() && slices.Contains(poison, number(in)) {
			panic("poison")
		}
	}
	for name, component := range map[string]topology.Component{
		"at once": topology.Func(func(in topology.Tuple, out topology.Emitter) error {
			if inspect(in); in.IsTick() {
				return nil
			}
			return relay(in, out)
		}),
		"in a batch": topology.BoltOf(func() *batcher { return &batcher{inspect: inspect} }),
		"while it holds others": topology.BoltOf(func() topology.Func {
			b := new(batcher)
			return func(in topology.Tuple, out topology.Emitter) error {
				inspect(in)
				return b.Process(in, out)
			}
		}),
	} {
		for _, untracked := range []bool{false, true} {
			t.Run(name, func(t *testing.T) {
				onFakeClock(t, func(t *testing.T, r *rig) {
					var got record[int]
					r.Spout("numbers", &numbers{limit: 300, untracked: untracked}).Outputs("n")
					r.Bolt("victim", component).Outputs("n").Shuffle("numbers").Config(topology.KeyTickPeriod, 5)
					r.Bolt("sink", sink(&got)).Shuffle("victim")
					var loss *runtime.LossError
					require.ErrorAs(t, r.run(), &loss)
					assert.Equal(t, runtime.LossError{DeadLetters: 4, Saved: 4}, *loss)
					assert.ElementsMatch(t, upTo(300), append(got.all(), poison...))
					assert.Contains(t, r.deadLetters.String(), `"component":"victim","cause":"crashed: panic: poison"`)
					assert.Contains(t, r.deadLetters.String(), `"tuple":[137]`)
				})
			})
		}
	}
}

func TestReplaysBackOffAndEnd(t *testing.T) {
	const ms = time.Millisecond
	for retries, want := range map[int][]time.Duration{
		0:               {0, 50 * ms, 150 * ms, 350 * ms},
		runtime.Never:   {0},
		runtime.Forever: {0, 50 * ms, 150 * ms, 350 * ms, 750 * ms, 1550 * ms},
	} {
		onFakeClock(t, func(t *testing.T, r *rig) {
			var attempts []time.Duration
			began, spout := time.Now(), &numbers{limit: 1}
			r.host.Retries = retries
			r.Spout("numbers", spout).Outputs("n")
			r.Bolt("outage", topology.Func(func(topology.Tuple, topology.Emitter) error {
				if attempts = append(attempts, time.Since(began)); len(attempts) < 6 {
					return errors.New("database is down")
				}
				return nil
			})).Shuffle("numbers")
			assert.Equal(t, retries == runtime.Forever, r.run() == nil)
			assert.Equal(t, want, attempts)
			assert.Equal(t, []int{0}, spout.acked.all(), "a saved dead letter is acked")
		})
	}
}

// componentFunc is a component that is written against the Task itself.
type componentFunc func(context.Context, topology.Task) error

func (f componentFunc) Run(ctx context.Context, task topology.Task) error { return f(ctx, task) }

func TestRestartsBackOffAndEnd(t *testing.T) {
	const ms = time.Millisecond
	for restarts, want := range map[int][]time.Duration{
		0:               {0, 0, 100 * ms, 300 * ms, 700 * ms, 1500 * ms},
		runtime.Never:   {0},
		runtime.Forever: {0, 0, 100 * ms, 300 * ms, 700 * ms, 1500 * ms, 3100 * ms, 6300 * ms},
	} {
		onFakeClock(t, func(t *testing.T, r *rig) {
			var starts []time.Duration
			began := time.Now()
			r.host.Restarts = restarts
			r.Spout("dying", componentFunc(func(_ context.Context, task topology.Task) error {
				task.Ready(topology.Traits{})
				if starts = append(starts, time.Since(began)); len(starts) < 8 {
					return errors.New("no source")
				}
				return nil
			}))
			err, crash := r.run(), new(topology.Crash)
			assert.Equal(t, want, starts)
			if restarts == runtime.Forever {
				require.NoError(t, err)
				return
			}
			require.ErrorAs(t, err, &crash)
			assert.Equal(t, []string{"dying", "no source"}, []string{crash.Component, crash.Cause})
		})
	}
}

func TestABoltThatDiesOfEveryTupleEndsTheRun(t *testing.T) {
	onFakeClock(t, func(t *testing.T, r *rig) {
		r.Spout("numbers", &numbers{limit: -1}).Outputs("n")
		r.Bolt("broken", topology.Func(func(topology.Tuple, topology.Emitter) error { panic("bug") })).Shuffle("numbers")
		require.ErrorContains(t, r.run(), "giving up after")
	})
}

type opener struct {
	topology.Func
	open func() error
}

func (o opener) Open(context.Context, *topology.Info, topology.Emitter) error { return o.open() }

func TestAFailedFirstStartEndsTheRunBeforeAnySpoutRuns(t *testing.T) {
	onFakeClock(t, func(t *testing.T, r *rig) {
		spout := &numbers{limit: 5}
		r.Spout("numbers", spout).Outputs("n")
		r.Bolt("db", topology.BoltOf(func() opener {
			return opener{open: func() error { time.Sleep(time.Second); return io.ErrUnexpectedEOF }}
		})).Shuffle("numbers")
		err, crash := r.run(), new(topology.Crash)
		require.ErrorAs(t, err, &crash)
		require.ErrorIs(t, err, io.ErrUnexpectedEOF)
		assert.Equal(t, topology.Starting, crash.Phase)
		assert.Zero(t, spout.next)
	})
}

// durable is numbers that must not move past a tuple that is not saved.
type durable struct {
	numbers
	abandoned []any
}

func (s *durable) Abandon(id any, _ error) error {
	s.abandoned = append(s.abandoned, id)
	return nil
}

type fullDisk struct{}

func (fullDisk) Write([]byte) (int, error) { return 0, syscall.ENOSPC }

func TestAnUnsavedDeadLetterIsNeverAcked(t *testing.T) {
	for _, file := range []io.Writer{nil, fullDisk{}} {
		onFakeClock(t, func(t *testing.T, r *rig) {
			spout := &durable{limit: 1}
			r.host.DeadLetters, r.Config[topology.KeyAckers] = file, 0
			r.Spout("numbers", topology.SpoutOf(func() *durable { return spout })).Outputs("n")
			r.Bolt("no", topology.Func(func(topology.Tuple, topology.Emitter) error { return errors.New("no") })).Shuffle("numbers")
			err := r.run()
			require.Error(t, err)
			assert.Empty(t, spout.acked.all())
			assert.Contains(t, r.log.String(), `\"tuple\":[0]`)
			if file == nil {
				assert.Equal(t, []any{0}, spout.abandoned)
			} else {
				assert.ErrorIs(t, err, syscall.ENOSPC)
			}
		})
	}
}

func TestAFailThatNoSpoutCanHearIsADeadLetter(t *testing.T) {
	onFakeClock(t, func(t *testing.T, r *rig) {
		r.Spout("brief", componentFunc(func(_ context.Context, task topology.Task) error {
			task.Ready(topology.Traits{})
			return task.Emit(&topology.Emission{Values: []byte("[1]"), Len: 1, ID: 1})
		})).Outputs("n")
		r.Bolt("no", topology.Func(func(topology.Tuple, topology.Emitter) error { return errors.New("no") })).Shuffle("brief")
		require.Error(t, r.run())
		assert.Contains(t, r.deadLetters.String(), "its spout has exited")
	})
}
