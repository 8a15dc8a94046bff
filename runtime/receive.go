package runtime

import (
	"context"
	"io"
	"time"

	"github.com/stormhost/stormhost/topology"
)

// Limits on what one bolt task may hold unfinished. Past them the host drops its
// copies of untracked tuples, and waits with further ones.
const (
	maxHeld      = 250_000
	maxHeldBytes = 128 << 20
)

func (b *bolt) Receive(ctx context.Context, buf []topology.Tuple) ([]topology.Tuple, error) {
	for start := len(buf); ctx.Err() == nil; {
		b.mu.Lock()
		buf = b.take(buf)
		closing := b.closing && len(b.search.suspects) == 0
		b.hungry = len(buf) == start && !closing
		b.mu.Unlock()

		switch {
		case len(buf) > start:
			if b.verbose {
				for _, t := range buf[start:] {
					b.show("received", delivery{source: t.Source, values: t.Raw})
				}
			}
			return buf, nil
		case closing:
			return buf, io.EOF
		}
		select {
		case <-b.wake:
		case <-ctx.Done():
		}
	}
	return buf, ctx.Err()
}

// nudge wakes Receive if it has something to do.
func (b *bolt) nudge() {
	if b.hungry && (b.closing || b.tickIsDue() || b.trialIsDue() || (b.queue.len() > 0 && b.wantsMore())) {
		b.hungry = false
		signal(b.wake)
	}
}

// wantsMore waits until half the window is free, so that batches stay large.
func (b *bolt) wantsMore() bool {
	return b.unread <= b.window.size/2 && b.unreadBytes <= windowBytes/2 && !b.searching() &&
		(!b.overloaded() || b.clock.shed < b.read)
}

func (b *bolt) overloaded() bool { return b.ledger.open >= maxHeld || b.ledger.bytes >= maxHeldBytes }

func (b *bolt) take(buf []topology.Tuple) []topology.Tuple {
	before := len(buf)
	if b.overloaded() {
		b.shed()
	}
	if b.queue.len() > 0 && b.wantsMore() {
		buf = b.takeQueued(buf)
	}
	if b.trialIsDue() {
		buf = b.takeSuspects(buf)
	}
	if len(buf) > before {
		b.ticks.owed = true
		if b.sample <= b.forgotten {
			b.sample, b.sampleFrom = b.ledger.last, time.Now()
		}
	}
	if b.tickIsDue() {
		buf = append(buf, b.takeTick())
	}
	b.idle = b.idle && len(buf) == before
	return buf
}

func (b *bolt) takeQueued(buf []topology.Tuple) []topology.Tuple {
	wary, first := b.node.poisoned.Load(), b.ledger.last
	for b.queue.len() > 0 && b.unread < b.window.size && b.unreadBytes < windowBytes {
		d := b.queue.pop()
		b.tally.Received++
		if wary && d.tree != nil && d.tree.victim == b.node {
			b.search.isolate(d)
			break
		}
		buf = append(buf, b.hand(d))
	}
	if b.ledger.last > first {
		b.search.alone = 0
		b.window.handed(b.ledger.last, b.unread)
	}
	b.queue.resize(b.window.size)
	return buf
}

// hand enters a delivery in the ledger.
func (b *bolt) hand(d delivery) topology.Tuple {
	b.unread++
	b.unreadBytes += len(d.values)
	return topology.Tuple{Source: d.source, ID: tupleID(b.ledger.add(d)), Raw: d.values}
}
