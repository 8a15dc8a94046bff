package runtime

import (
	"sync/atomic"

	"github.com/stormhost/stormhost/multilang"
	"github.com/stormhost/stormhost/topology"
)

// A delivery is one tuple on its way to one task. It keeps its tree open until
// it is finished, however often it is handed over.
type delivery struct {
	source *topology.Source
	values multilang.Value
	tree   *tree // nil if untracked
}

// A tree counts the open deliveries that stem from a spout's tuple, or from an
// emit anchored in several trees. A delivery that fails is never counted down,
// so a tree ends in one ack or one fail and never both.
//
// All methods accept a nil tree.
type tree struct {
	open   atomic.Int32
	failed atomic.Bool
	// victim is a component that an earlier attempt at this tree has killed. A joined
	// tree has none, and makes none: most of what it joins is innocent.
	victim *node

	root    *root   // either the spout's tuple,
	parents []*tree // or the trees that this one keeps open
}

func (t *tree) retain(n int) {
	if t != nil {
		t.open.Add(int32(n))
	}
}

func (t *tree) release() {
	if t != nil && t.open.Add(-1) == 0 {
		t.climb(func(t *tree) bool { return t.open.Add(-1) == 0 }, (*root).acked)
	}
}

func (t *tree) fail(f *failure) {
	first := func(t *tree) bool { return !t.failed.Swap(true) }
	if t != nil && first(t) {
		t.climb(first, func(r *root) { r.failed(f) })
	}
}

// climb calls reach for each root that it gets to through the parents that pass.
// It keeps its own stack, since a cycle can chain any number of trees.
func (t *tree) climb(pass func(*tree) bool, reach func(*root)) {
	for stack := append(make([]*tree, 0, 8), t); len(stack) > 0; {
		t, stack = stack[len(stack)-1], stack[:len(stack)-1]
		if t.root != nil {
			reach(t.root)
		}
		for _, parent := range t.parents {
			if pass(parent) {
				stack = append(stack, parent)
			}
		}
	}
}

// join returns a tree, retained once, that keeps each of the given ones open.
func join(trees []*tree) *tree {
	for _, t := range trees {
		t.retain(1)
	}
	switch len(trees) {
	case 0:
		return nil
	case 1:
		return trees[0]
	}
	joined := &tree{parents: append([]*tree(nil), trees...)}
	joined.retain(1)
	return joined
}

// A failure says why a delivery failed.
type failure struct {
	at    *node
	cause error
	// poison: the tuple killed the component. buried: it is a dead letter already,
	// and is not to be tried again.
	poison, buried bool
}

// An arena copies small values into shared chunks, which saves an allocation each.
type arena []byte

const arenaChunk = 8 << 10

func (a *arena) keep(v multilang.Value) multilang.Value {
	if len(v) > arenaChunk/8 {
		return append(multilang.Value(nil), v...)
	}
	if len(v) > cap(*a)-len(*a) {
		*a = make(arena, 0, arenaChunk)
	}
	start := len(*a)
	*a = append(*a, v...)
	return multilang.Value((*a)[start:len(*a):len(*a)])
}
