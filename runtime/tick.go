package runtime

import (
	"time"

	"github.com/stormhost/stormhost/multilang"
	"github.com/stormhost/stormhost/topology"
)

// A ticker schedules a bolt task's ticks. At most one is unread at a time, so
// they do not pile up before a slow bolt.
type ticker struct {
	period time.Duration // 0 if there are none
	tuple  topology.Tuple
	waited time.Duration

	due    bool
	last   int64 // the number of the newest
	owed   bool  // tuples have come since then
	hurry  time.Duration
	lastAt time.Time // of the newest that was hurried
}

func newTicker(conf topology.Config) ticker {
	seconds := max(conf.Int(topology.KeyTickPeriod, 0), 0)
	return ticker{
		period: time.Duration(seconds) * time.Second,
		tuple:  topology.Tuple{Source: topology.TickSource(), Raw: multilang.Tick(nil, seconds).Tuple},
		owed:   true,
	}
}

func (t *ticker) pass(elapsed time.Duration) {
	if t.waited += elapsed; t.period > 0 && t.waited >= t.period {
		t.waited %= t.period
		t.due = true
	}
}

// hasten brings the next tick forward, for a bolt that holds tuples while the
// host waits for them. The gaps double, so a bolt that keeps them gets few extra.
func (t *ticker) hasten() {
	if t.period > 0 && t.hurry < t.period && time.Since(t.lastAt) >= t.hurry {
		t.due, t.lastAt, t.hurry = true, time.Now(), max(2*t.hurry, time.Millisecond)
	}
}

// tickIsDue keeps ticks away from an unread suspect, which would get the blame
// for what the tick does.
func (b *bolt) tickIsDue() bool {
	return b.ticks.due && b.ticks.last <= b.read && b.search.trial <= b.read && !b.closing
}

func (b *bolt) takeTick() topology.Tuple {
	t := &b.ticks
	t.due, t.owed, t.last = false, false, b.ledger.add(delivery{})
	tick := t.tuple
	tick.ID = tupleID(t.last) + 1
	return tick
}
