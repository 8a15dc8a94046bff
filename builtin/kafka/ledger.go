package kafka

import (
	"sync"

	"github.com/twmb/franz-go/pkg/kgo"
)

// A ledger knows, for each partition that a task owns, up to where every record
// is finished. Its memory grows with the unfinished records alone.
type ledger struct {
	mu    sync.Mutex
	owned map[topicPartition]*partition
}

type topicPartition struct {
	topic string
	index int32
}

// A partition lasts for one assignment. If it comes back it is a new one, so
// late acks from before cannot move its offset.
type partition struct {
	topicPartition
	leaving   bool            // it takes no more records
	next      kgo.EpochOffset // after the last record taken
	committed int64
	polled    int64   // after the last record that the client gave
	end       int64   // as the broker last said
	open      receipt // the head of a ring of the unfinished records, oldest first
}

// A receipt stands for an unfinished record, and is its tuple's id.
type receipt struct {
	partition  *partition
	at         kgo.EpochOffset
	prev, next *receipt
}

// unknown is the offset of a partition whose start has not been looked up yet.
const unknown = -1

// finished returns the offset before which all is done.
func (p *partition) finished() kgo.EpochOffset {
	if oldest := p.open.next; oldest != &p.open {
		return oldest.at
	}
	return p.next
}

func (l *ledger) assign(assigned map[string][]int32) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.owned == nil {
		l.owned = map[topicPartition]*partition{}
	}
	for topic, indexes := range assigned {
		for _, index := range indexes {
			p := &partition{topicPartition: topicPartition{topic, index}, committed: unknown, polled: unknown}
			p.next = kgo.EpochOffset{Epoch: -1, Offset: unknown}
			p.open.prev, p.open.next = &p.open, &p.open
			l.owned[p.topicPartition] = p
		}
	}
}

// update calls f with a partition, if it is owned, and returns it or nil.
func (l *ledger) update(topic string, index int32, f func(*partition)) *partition {
	l.mu.Lock()
	defer l.mu.Unlock()
	p := l.owned[topicPartition{topic, index}]
	if p != nil {
		f(p)
	}
	return p
}

// take opens a record. It returns nil if the record is for another member now.
func (l *ledger) take(p *partition, record *kgo.Record) *receipt {
	l.mu.Lock()
	defer l.mu.Unlock()
	if p == nil || p.leaving {
		return nil
	}
	r := &receipt{partition: p, at: kgo.EpochOffset{Epoch: record.LeaderEpoch, Offset: record.Offset}}
	r.prev, r.next = p.open.prev, &p.open
	r.prev.next, r.next.prev = r, r
	p.next = kgo.EpochOffset{Epoch: record.LeaderEpoch, Offset: record.Offset + 1}
	return r
}

func (l *ledger) finish(r *receipt) {
	l.mu.Lock()
	defer l.mu.Unlock()
	r.prev.next, r.next.prev = r.next, r.prev
	r.prev, r.next = r, r
}

// seal makes partitions take no more records, and reports whether all that they
// have taken is finished.
func (l *ledger) seal(partitions map[string][]int32) (finished bool) {
	finished = true
	for topic, indexes := range partitions {
		for _, index := range indexes {
			l.update(topic, index, func(p *partition) {
				p.leaving = true
				finished = finished && p.open.next == &p.open
			})
		}
	}
	return finished
}

func (l *ledger) drop(partitions map[string][]int32) {
	for topic, indexes := range partitions {
		for _, index := range indexes {
			l.update(topic, index, func(p *partition) {
				p.leaving = true
				delete(l.owned, p.topicPartition)
			})
		}
	}
}

// uncommitted returns the offsets that have moved since their last commit.
func (l *ledger) uncommitted() map[string]map[int32]kgo.EpochOffset {
	l.mu.Lock()
	defer l.mu.Unlock()
	offsets := map[string]map[int32]kgo.EpochOffset{}
	for _, p := range l.owned {
		if at := p.finished(); at.Offset != p.committed && at.Offset != unknown {
			if offsets[p.topic] == nil {
				offsets[p.topic] = map[int32]kgo.EpochOffset{}
			}
			offsets[p.topic][p.index] = at
		}
	}
	return offsets
}

// lag returns the topics, and how many of their records are not finished.
func (l *ledger) lag() (topics map[string]bool, records int64) {
	l.mu.Lock()
	defer l.mu.Unlock()
	topics = map[string]bool{}
	for _, p := range l.owned {
		topics[p.topic] = true
		if at := p.finished().Offset; at != unknown {
			records += max(0, p.end-at)
		}
	}
	return topics, records
}
