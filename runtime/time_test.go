package runtime_test

import (
	"context"
	"io"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stormhost/stormhost/multilang"
	"github.com/stormhost/stormhost/runtime"
	"github.com/stormhost/stormhost/topology"
)

func hold(topology.Tuple, topology.Emitter) error { return topology.ErrHold }

func TestWaitingInAQueueTimesNothingOut(t *testing.T) {
	onFakeClock(t, func(t *testing.T, r *rig) {
		spout := &numbers{limit: -1}
		r.host.For = time.Hour
		r.host.DrainTimeout = time.Hour
		r.Spout("numbers", spout).Outputs("n")
		r.Bolt("relay", topology.Func(relay)).Outputs("n").Shuffle("numbers")
		r.Bolt("slow", topology.Func(func(topology.Tuple, topology.Emitter) error {
			time.Sleep(20 * time.Second)
			return nil
		})).Shuffle("relay")
		require.NoError(t, r.run())
		assert.Equal(t, upTo(spout.next), spout.acked.all())
		assert.Less(t, spout.next, 180+30, "the spout is held back")
		assert.Zero(t, r.counts("numbers").Failed)
	})
}

func TestATimeoutNamesTheBoltThatHeldTheTuple(t *testing.T) {
	onFakeClock(t, func(t *testing.T, r *rig) {
		spout, began := &listener{limit: 3}, time.Now()
		r.Spout("numbers", spout).Outputs("n")
		r.Bolt("forgetful", topology.Func(func(in topology.Tuple, _ topology.Emitter) error {
			if number(in) == 1 {
				return topology.ErrHold
			}
			return nil
		})).Shuffle("numbers").Config(topology.KeyMessageTimeout, 7)
		require.NoError(t, r.run())
		assert.Equal(t, []int{1}, spout.failed.all())
		assert.InDelta(t, 7.15, time.Since(began).Seconds(), 0.15)
		assert.Contains(t, r.log.String(), `bolt \"forgetful\" (task 2) held the tuple for 7s`)
	})
}

func TestABoltThatNeverAcks(t *testing.T) {
	build := func(r *rig, untracked bool) topology.Builder {
		r.Spout("numbers", &numbers{limit: 50, untracked: untracked}).Outputs("n")
		return r.Bolt("mute", topology.Func(hold)).Shuffle("numbers")
	}
	onFakeClock(t, func(t *testing.T, r *rig) {
		build(r, false)
		err, timeout := r.run(), new(runtime.TimeoutError)
		require.ErrorAs(t, err, &timeout)
		assert.Contains(t, err.Error(), "acks: false")
		assert.EqualValues(t, 50, r.counts("mute").Received, "nothing is replayed")
	})
	onFakeClock(t, func(t *testing.T, r *rig) {
		build(r, true)
		require.NoError(t, r.run())
		assert.Equal(t, 1, count(&r.log, "leaves tuples unacked"))
	})
	onFakeClock(t, func(t *testing.T, r *rig) {
		build(r, false).Acks(false)
		began := time.Now()
		require.NoError(t, r.run())
		assert.EqualValues(t, 50, r.counts("numbers").Acked)
		assert.Less(t, time.Since(began), time.Second)
	})
}

func TestAHungGoBoltEndsTheRunWithItsStack(t *testing.T) {
	onFakeClock(t, func(t *testing.T, r *rig) {
		release := make(chan struct{})
		defer close(release)
		r.Spout("numbers", &numbers{limit: 1}).Outputs("n")
		r.Bolt("stuck", topology.Func(func(topology.Tuple, topology.Emitter) error {
			<-release
			return nil
		})).Shuffle("numbers")
		var crash *topology.Crash
		require.ErrorAs(t, r.run(), &crash)
		assert.Equal(t, topology.Hung, crash.Phase)
		assert.Contains(t, crash.Trace, "TestAHungGoBoltEndsTheRunWithItsStack")
	})
}

func TestStartingHasItsOwnLimit(t *testing.T) {
	for takes, ok := range map[time.Duration]bool{4 * time.Minute: true, 6 * time.Minute: false} {
		onFakeClock(t, func(t *testing.T, r *rig) {
			r.Spout("numbers", &numbers{limit: 1}).Outputs("n")
			r.Bolt("model", componentFunc(func(ctx context.Context, task topology.Task) error {
				select {
				case <-time.After(takes):
					return topology.Func(relay).Run(ctx, task)
				case <-ctx.Done():
					return ctx.Err()
				}
			})).Outputs("n").Shuffle("numbers")
			if err := r.run(); ok {
				require.NoError(t, err)
			} else {
				require.ErrorContains(t, err, "could not start: still starting after 5m0s")
			}
		})
	}
}

func TestTicksKeepTheirPeriodAndComeOnceMoreAtTheEnd(t *testing.T) {
	onFakeClock(t, func(t *testing.T, r *rig) {
		var ticks []float64
		began := time.Now()
		r.Config[topology.KeyTickPeriod], r.host.For = 60, 25*time.Second
		r.Spout("slow", topology.SpoutFunc(func(_ context.Context, out topology.Emitter) error {
			time.Sleep(time.Second)
			return out.Emit(1)
		})).Outputs("n")
		r.Bolt("ticked", topology.Func(func(in topology.Tuple, _ topology.Emitter) error {
			if in.IsTick() {
				assert.Equal(t, 10, number(in))
				ticks = append(ticks, time.Since(began).Seconds())
			}
			return nil
		})).Shuffle("slow").Config(topology.KeyTickPeriod, 10)
		require.NoError(t, r.run())
		assert.InDeltaSlice(t, []float64{10, 20, 25.5}, ticks, 0.6)
		assert.Len(t, ticks, 3)
	})
}

func TestADrainHurriesBatchingBoltsInOrder(t *testing.T) {
	onFakeClock(t, func(t *testing.T, r *rig) {
		var got record[int]
		began := time.Now()
		r.Config[topology.KeyTickPeriod] = 20
		r.Spout("numbers", &numbers{limit: 25}).Outputs("n")
		r.Bolt("first", topology.BoltOf(func() *batcher { return &batcher{size: 10} })).Outputs("n").Shuffle("numbers")
		r.Bolt("second", topology.BoltOf(func() *batcher { return new(batcher) })).Outputs("n").Shuffle("first")
		r.Bolt("sink", sink(&got)).Shuffle("second").Config(topology.KeyTickPeriod, nil)
		require.NoError(t, r.run())
		assert.Equal(t, upTo(25), got.all())
		assert.Less(t, time.Since(began), time.Second)
	})
}

func TestWaysToStop(t *testing.T) {
	onFakeClock(t, func(t *testing.T, r *rig) {
		var got record[int]
		r.host.MaxTuples = 77
		r.Spout("bursts", topology.SpoutFunc(func(_ context.Context, out topology.Emitter) (err error) {
			for i := 0; i < 10 && err == nil; i++ {
				err = out.Emit(i)
			}
			return err
		})).Outputs("n").Parallelism(3)
		r.Bolt("sink", sink(&got)).Shuffle("bursts")
		require.NoError(t, r.run())
		assert.Len(t, got.all(), 77)
	})
	idle := topology.SpoutFunc(func(context.Context, topology.Emitter) error { return nil })
	onFakeClock(t, func(t *testing.T, r *rig) {
		began := time.Now()
		r.host.UntilIdle = 2 * time.Second
		r.Spout("idle", idle)
		require.NoError(t, r.run())
		assert.InDelta(t, 2.1, time.Since(began).Seconds(), 0.11)
	})
	onFakeClock(t, func(t *testing.T, r *rig) {
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		r.Spout("idle", idle)
		require.NoError(t, r.host.Run(ctx, r.Topology))
		assert.Equal(t, 1, count(&r.log, "--until-idle"))
	})
}

func TestADrainSaysWhatItWaitsForAndHasALimit(t *testing.T) {
	for _, kill := range []bool{false, true} {
		onFakeClock(t, func(t *testing.T, r *rig) {
			r.host.For, r.host.DrainTimeout, r.Config[topology.KeyMaxSpoutPending] = time.Second, 10*time.Second, 12
			r.Spout("numbers", &numbers{limit: -1}).Outputs("n")
			r.Bolt("mute", topology.Func(hold)).Shuffle("numbers")
			want := runtime.ErrDrainTimeout
			if kill {
				want = runtime.ErrKilled
				time.AfterFunc(7*time.Second, r.host.Kill)
			}
			err, loss := r.run(), new(runtime.LossError)
			require.ErrorIs(t, err, want)
			require.ErrorAs(t, err, &loss)
			assert.EqualValues(t, 12, loss.Unfinished, "max spout pending")
			assert.Contains(t, r.log.String(), `still draining after 5s: bolt \"mute\" (task 2) holds 12 tuples`)
		})
	}
}

func TestASpoutThatStaysInNextHearsEveryAckInTheEnd(t *testing.T) {
	onFakeClock(t, func(t *testing.T, r *rig) {
		const total = 80_000 // more than stay in memory
		heard := map[string]bool{}
		r.Spout("stubborn", componentFunc(func(ctx context.Context, task topology.Task) error {
			task.Ready(topology.Traits{})
			for i := range total {
				_ = task.Emit(&topology.Emission{Values: []byte("[]"), ID: multilang.Value(strconv.Itoa(i))})
			}
			for task.Finish(nil); ; {
				turn, err := task.Turn(ctx)
				if err != nil {
					assert.Equal(t, io.EOF, err)
					return nil
				}
				for _, result := range turn.Results {
					heard[string(result.ID.(multilang.Value))] = result.Err == nil
				}
			}
		})).Outputs()
		require.NoError(t, r.run())
		assert.Len(t, heard, total)
	})
}
