package runtime

import (
	"errors"
	"fmt"
	"math/bits"
	"slices"

	"github.com/stormhost/stormhost/multilang"
	"github.com/stormhost/stormhost/topology"
)

// A stream is one of a task's outputs. Like its routes, it is used under the
// lock of the task's outbox.
type stream struct {
	source *topology.Source
	routes []*route
}

// A route is one task's end of a subscription.
type route struct {
	*edge
	lanes  []*lane // one for each of the subscriber's tasks
	cursor int     // of a shuffle
	sent   []int64 // per lane, for a partial key
	tuples int64
}

// A pick is one receiver of an emit.
type pick struct {
	route *route
	lane  *lane
}

var errNoKey = errors.New("it has too few values for the key of a grouping")

// choose appends the receivers of a tuple that is not emitted directly.
func (r *route) choose(picks []pick, source *topology.Source, values multilang.Value) ([]pick, error) {
	n, index := len(r.lanes), 0
	switch r.kind {
	case anyTask:
		index = r.shuffle()
	case byKey, byPartialKey:
		if n == 1 {
			break
		}
		hash, ok := hashKey(values, r.key)
		if !ok {
			return picks, errNoKey
		}
		if index = int(hash % int32(n)); index < 0 {
			index += n
		}
		if r.kind == byPartialKey {
			index = r.lessUsed(index, hash)
		}
	case firstTask:
	case everyTask:
		for _, l := range r.lanes {
			picks = append(picks, pick{r, l})
		}
		return picks, nil
	case namedTask:
		return picks, nil
	case chosenTasks:
		return r.custom(picks, topology.Tuple{Source: source, Raw: values})
	}
	return append(picks, pick{r, r.lanes[index]}), nil
}

// shuffle takes the tasks in turn, and passes over those that are full. If all
// are, other senders took the room, and the fastest task gets the extra tuple.
func (r *route) shuffle() int {
	fastest := r.cursor
	for range r.lanes {
		if r.cursor++; r.cursor == len(r.lanes) {
			r.cursor = 0
		}
		q := &r.lanes[r.cursor].to.queue
		if !q.full.Load() {
			return r.cursor
		}
		if q.batch.Load() > r.lanes[fastest].to.queue.batch.Load() {
			fastest = r.cursor
		}
	}
	if r.lanes[fastest].to.queue.batch.Load() == 0 {
		fastest = (r.cursor + 1) % len(r.lanes)
	}
	r.cursor = fastest
	return fastest
}

// lessUsed derives a second task from the hash, and returns the one of the two
// that has been sent less.
func (r *route) lessUsed(first int, hash int32) int {
	n := len(r.lanes)
	step, _ := bits.Mul64(uint64(hash)*0x9e3779b97f4a7c15, uint64(n-1))
	if second := (first + 1 + int(step)) % n; r.sent[second] < r.sent[first] {
		first = second
	}
	r.sent[first]++
	return first
}

func (r *route) custom(picks []pick, t topology.Tuple) (_ []pick, err error) {
	defer func() {
		if value := recover(); value != nil {
			err = fmt.Errorf("the grouping of %s panicked: %v", r.to, value)
		}
	}()
	for _, id := range r.Grouping.Choose(t, r.to.taskIDs) {
		l := r.lane(id)
		if l == nil {
			return picks, fmt.Errorf("the grouping of %s chose task %d, which is not one of its own", r.to, id)
		}
		picks = append(picks, pick{r, l})
	}
	return picks, nil
}

// lane returns the lane to a task, or nil if the subscriber has no such task.
func (r *route) lane(task int) *lane {
	if i, found := slices.BinarySearch(r.to.taskIDs, task); found {
		return r.lanes[i]
	}
	return nil
}

// blockers returns the tasks of which one must have room before the sender goes on.
func (p pick) blockers() []*bolt {
	r := p.route
	switch {
	case r.back || !p.lane.to.queue.full.Load():
		return nil
	case r.kind != anyTask:
		return []*bolt{p.lane.to}
	case slices.ContainsFunc(r.to.bolts, func(b *bolt) bool { return !b.queue.full.Load() }):
		return nil
	default:
		return r.to.bolts
	}
}
