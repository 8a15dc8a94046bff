package runtime_test

import (
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stormhost/stormhost/runtime"
	"github.com/stormhost/stormhost/topology"
)

// perTask is a bolt that records its numbers by its task's index.
type perTask struct {
	got   []record[int]
	delay func(index int) time.Duration
	index int
}

func (b *perTask) Open(_ context.Context, info *topology.Info, _ topology.Emitter) error {
	b.index = info.Index
	return nil
}

func (b *perTask) Process(in topology.Tuple, _ topology.Emitter) error {
	if b.delay != nil {
		time.Sleep(b.delay(b.index))
	}
	b.got[b.index].add(number(in))
	return nil
}

func TestGroupings(t *testing.T) {
	odd := func(in topology.Tuple, tasks []int) []int { return tasks[2-number(in)%2*2:] }
	for name, c := range map[string]struct {
		grouping topology.Grouping
		want     [3][]int
	}{
		"shuffle": {topology.Grouping{Type: topology.Shuffle}, [3][]int{{0, 3}, {1, 4}, {2, 5}}},
		"none":    {topology.Grouping{Type: topology.None}, [3][]int{{0, 3}, {1, 4}, {2, 5}}},
		"local":   {topology.Grouping{Type: topology.LocalOrShuffle}, [3][]int{{0, 3}, {1, 4}, {2, 5}}},
		"fields":  {topology.Grouping{Type: topology.Fields, Fields: []string{"n"}}, [3][]int{{2, 5}, {0, 3}, {1, 4}}},
		"global":  {topology.Grouping{Type: topology.Global}, [3][]int{upTo(6), nil, nil}},
		"all":     {topology.Grouping{Type: topology.All}, [3][]int{upTo(6), upTo(6), upTo(6)}},
		"custom":  {topology.Grouping{Type: topology.Custom, Choose: odd}, [3][]int{{1, 3, 5}, {1, 3, 5}, upTo(6)}},
	} {
		t.Run(name, func(t *testing.T) {
			onFakeClock(t, func(t *testing.T, r *rig) {
				got, spout := make([]record[int], 3), &numbers{limit: 6}
				r.Spout("numbers", spout).Outputs("n")
				r.Bolt("sink", topology.BoltOf(func() *perTask { return &perTask{got: got} })).
					Parallelism(3).Subscribe("numbers", "default", c.grouping)
				require.NoError(t, r.run())
				assert.Equal(t, c.want, [3][]int{got[0].all(), got[1].all(), got[2].all()})
				assert.ElementsMatch(t, upTo(6), spout.acked.all())
			})
		})
	}
}

func TestPartialKeySplitsAHotKeyOverTwoTasks(t *testing.T) {
	onFakeClock(t, func(t *testing.T, r *rig) {
		got := make([]record[int], 5)
		r.Spout("numbers", &numbers{limit: 100}).Outputs("n")
		r.Bolt("hot", topology.Func(func(_ topology.Tuple, out topology.Emitter) error { return out.Emit(7) })).
			Outputs("key").Shuffle("numbers")
		r.Bolt("sink", topology.BoltOf(func() *perTask { return &perTask{got: got} })).
			Parallelism(5).Subscribe("hot", "default", topology.Grouping{Type: topology.PartialKey})
		require.NoError(t, r.run())
		var sizes []int
		for i := range got {
			sizes = append(sizes, len(got[i].all()))
		}
		assert.ElementsMatch(t, []int{50, 50, 0, 0, 0}, sizes)
	})
}

func TestDirectEmitsAndReceivers(t *testing.T) {
	onFakeClock(t, func(t *testing.T, r *rig) {
		got, receivers := make([]record[int], 2), new(record[[]int])
		r.Spout("numbers", &numbers{limit: 1}).Outputs("n")
		r.Bolt("emit", topology.Func(func(_ topology.Tuple, out topology.Emitter) error {
			for _, m := range []topology.Message{{Stream: "direct", Task: 5}, {Stream: "all"}, {Stream: "unheard"}} {
				m.Values, m.Receivers = []any{len(m.Stream)}, new([]int)
				require.NoError(t, out.Send(m))
				receivers.add(*m.Receivers)
			}
			return nil
		})).Stream("direct", "n").Stream("all", "n").Stream("unheard", "n").Shuffle("numbers")
		r.Bolt("sink", topology.BoltOf(func() *perTask { return &perTask{got: got} })).Parallelism(2).
			Subscribe("emit", "direct", topology.Grouping{Type: topology.Direct}).
			Subscribe("emit", "all", topology.Grouping{Type: topology.All})
		require.NoError(t, r.run())
		assert.Equal(t, [][]int{{5}, {4, 5}, {}}, receivers.all())
		assert.Equal(t, [][]int{{3}, {6, 3}}, [][]int{got[0].all(), got[1].all()})
	})
}

func TestBadEmitsAreForgivenUnlessStrict(t *testing.T) {
	for kind, c := range map[string]struct {
		message         topology.Message
		delivered, dead int
	}{
		"stream": {topology.Message{Stream: "defaul", Values: []any{1}}, 0, 2},
		"values": {topology.Message{Values: []any{1, 2}}, 2, 0},
		"direct": {topology.Message{Task: 4, Values: []any{1}}, 2, 0},
		"anchor": {topology.Message{Anchors: []topology.Tuple{{ID: 1000}}, Values: []any{1}}, 2, 0},
	} {
		for _, strict := range []bool{false, true} {
			onFakeClock(t, func(t *testing.T, r *rig) {
				var got record[int]
				r.host.Strict = strict
				r.Spout("numbers", &numbers{limit: 2}).Outputs("n")
				r.Bolt("bad", topology.Func(func(_ topology.Tuple, out topology.Emitter) error { return out.Send(c.message) })).
					Outputs("n").Shuffle("numbers")
				r.Bolt("sink", sink(&got)).Shuffle("bad")
				err := r.run()
				if fault := new(runtime.FaultError); strict {
					require.ErrorAs(t, err, &fault, kind)
					assert.Equal(t, kind, fault.Kind)
					return
				}
				assert.Equal(t, c.dead > 0, err != nil, kind)
				assert.Len(t, got.all(), c.delivered, kind)
				assert.Equal(t, c.dead, lines(&r.deadLetters), kind)
				assert.Equal(t, 1, count(&r.log, "Storm would die"), kind)
			})
		}
	}
}

func TestASlowTaskGetsLessOfAShuffle(t *testing.T) {
	onFakeClock(t, func(t *testing.T, r *rig) {
		got := make([]record[int], 4)
		delay := func(index int) time.Duration {
			return map[bool]time.Duration{true: 100, false: 1}[index == 1] * time.Millisecond
		}
		r.Spout("numbers", &numbers{limit: 9000}).Outputs("n")
		r.Bolt("sink", topology.BoltOf(func() *perTask { return &perTask{got: got, delay: delay} })).Parallelism(4).Shuffle("numbers")
		began := time.Now()
		require.NoError(t, r.run())
		assert.Less(t, len(got[1].all()), 50)
		assert.Less(t, time.Since(began), 4*time.Second, "the four together need 3s")
	})
}

// Random graphs whose bolts fan out, join, hold and fail at random.
func TestEveryTrackedTupleGetsExactlyOneResult(t *testing.T) {
	for seed := range uint64(40) {
		onFakeClock(t, func(t *testing.T, r *rig) {
			random := rand.New(rand.NewPCG(seed, 0))
			spout, doomed := &listener{limit: 200}, new(record[int])
			r.Config[topology.KeyMaxSpoutPending] = random.IntN(3) * 25
			r.Spout("0", spout).Outputs("n")
			joins := false
			for id := 1; id <= 1+random.IntN(5); id++ {
				copies, unlucky := random.IntN(3), random.IntN(400)
				var component topology.Component = topology.Func(func(in topology.Tuple, out topology.Emitter) error {
					for range copies {
						_ = relay(in, out)
					}
					if !in.IsTick() && number(in) == unlucky {
						doomed.add(unlucky)
						return errors.New("unlucky")
					}
					return nil
				})
				tick := any(nil)
				if size := 2 + random.IntN(40); size < 12 {
					component, tick, joins = topology.BoltOf(func() *batcher { return &batcher{size: size} }), 1, true
				}
				b := r.Bolt(strconv.Itoa(id), component).Outputs("n").Parallelism(1+random.IntN(3)).Config(topology.KeyTickPeriod, tick)
				b.Shuffle(strconv.Itoa(random.IntN(id))).Fields(strconv.Itoa(random.IntN(id)), "n")
			}
			require.NoError(t, r.run(), "seed %d", seed)

			acked, failed := spout.acked.all(), spout.failed.all()
			require.ElementsMatch(t, upTo(200), slices.Concat(acked, failed), "seed %d", seed)
			require.Subset(t, failed, doomed.all(), "seed %d", seed)
			if !joins {
				require.Subset(t, doomed.all(), failed, "seed %d", seed)
			}
		})
	}
}

func TestACycleRunsDry(t *testing.T) {
	onFakeClock(t, func(t *testing.T, r *rig) {
		var got record[int]
		// Each n makes two of n-1, far more than the queues hold.
		r.Spout("numbers", &numbers{limit: 13, untracked: true}).Outputs("n")
		r.Bolt("split", topology.Func(func(in topology.Tuple, out topology.Emitter) error {
			if n := number(in); n > 0 {
				return errors.Join(out.Emit(n-1), out.Emit(n-1))
			}
			return out.Send(topology.Message{Stream: "leaves", Values: []any{0}})
		})).Outputs("n").Stream("leaves", "n").Parallelism(2).Shuffle("numbers").Shuffle("back")
		r.Bolt("back", topology.Func(relay)).Outputs("n").Shuffle("split")
		r.Bolt("sink", sink(&got)).Subscribe("split", "leaves", topology.Grouping{Type: topology.Global})
		require.NoError(t, r.run())
		assert.Len(t, got.all(), 1<<13-1)
	})
}

func TestARunawayCycleEndsTheRun(t *testing.T) {
	onFakeClock(t, func(t *testing.T, r *rig) {
		big := append(append([]byte(`["`), slices.Repeat([]byte("x"), 1<<20)...), `"]`...)
		r.Spout("numbers", &numbers{limit: 1}).Outputs("n")
		r.Bolt("double", topology.Func(func(_ topology.Tuple, out topology.Emitter) error {
			for range 10 {
				_ = out.Send(topology.Message{Raw: big})
			}
			return nil
		})).Outputs("n").Shuffle("numbers").Shuffle("double")
		require.ErrorContains(t, r.run(), `the cycle of "double" makes tuples faster`)
	})
}

func TestARunSaysHowManyFailsASpoutDecidedOn(t *testing.T) {
	onFakeClock(t, func(t *testing.T, r *rig) {
		r.Spout("numbers", &listener{limit: 3}).Outputs("n")
		r.Bolt("picky", topology.Func(func(in topology.Tuple, _ topology.Emitter) error {
			if number(in) == 1 {
				return errors.New("not this one")
			}
			return nil
		})).Shuffle("numbers")
		require.NoError(t, r.run())
		assert.Contains(t, r.log.String(), "heard 1 fail; a tuple that it did not emit again is gone")
	})
}
