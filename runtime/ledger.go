package runtime

import (
	"bytes"
	"iter"
	"maps"
	"slices"
)

// A ledger holds the deliveries that a bolt has been handed and not finished,
// by their serial numbers, which count from 1.
type ledger struct {
	ring []delivery // numbers after base; a finished one has no source
	base int64
	last int64 // the newest number

	// stragglers are those that stayed open while the ring moved on.
	stragglers  map[int64]*delivery
	open, bytes int
}

func (l *ledger) slot(n int64) *delivery { return &l.ring[n&int64(len(l.ring)-1)] }

// add gives d the next number. A delivery without a source only uses one up.
func (l *ledger) add(d delivery) int64 {
	if l.last-l.base == int64(len(l.ring)) {
		l.makeRoom()
	}
	l.last++
	*l.slot(l.last) = d
	if d.source != nil {
		l.open++
		l.bytes += len(d.values)
	}
	return l.last
}

func (l *ledger) makeRoom() {
	for l.base < l.last && l.slot(l.base+1).source == nil {
		l.base++
	}
	switch size := len(l.ring); {
	case l.last-l.base < int64(size):
	case l.open-len(l.stragglers) < size/8:
		l.evict(size / 2)
	default:
		old := *l
		l.ring = make([]delivery, max(2*size, 16))
		for n := l.base + 1; n <= l.last; n++ {
			*l.slot(n) = *old.slot(n)
		}
	}
}

func (l *ledger) evict(count int) {
	if l.stragglers == nil {
		l.stragglers = map[int64]*delivery{}
	}
	for range count {
		l.base++
		if d := l.slot(l.base); d.source != nil {
			// The copy lets go of the chunk that the values share with others.
			l.stragglers[l.base] = &delivery{d.source, bytes.Clone(d.values), d.tree}
			*d = delivery{}
		}
	}
}

// find returns an open delivery, valid until the next add, or else nil.
func (l *ledger) find(n int64) *delivery {
	if n <= l.base {
		return l.stragglers[n]
	}
	if n > l.last || l.slot(n).source == nil {
		return nil
	}
	return l.slot(n)
}

// remove takes out the delivery that find or through gave for n.
func (l *ledger) remove(n int64, d *delivery) delivery {
	removed := *d
	*d = delivery{}
	if n <= l.base {
		delete(l.stragglers, n)
	}
	l.open--
	l.bytes -= len(removed.values)
	return removed
}

// through yields the open deliveries up to a number, in order. The caller may
// remove them as it goes.
func (l *ledger) through(limit int64) iter.Seq2[int64, *delivery] {
	return func(yield func(int64, *delivery) bool) {
		for _, n := range slices.Sorted(maps.Keys(l.stragglers)) {
			if n > limit || !yield(n, l.stragglers[n]) {
				return
			}
		}
		for n := l.base + 1; n <= min(limit, l.last); n++ {
			if d := l.slot(n); d.source != nil && !yield(n, d) {
				return
			}
		}
	}
}
