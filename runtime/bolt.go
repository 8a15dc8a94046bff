package runtime

import (
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/stormhost/stormhost/topology"
)

// A bolt is the host's side of a bolt task. Its deliveries pass from the queue
// through the ledger, where they are first unread and then held, until the
// component finishes them.
type bolt struct {
	*task
	noSpout
	wake chan struct{} // for Receive

	mu     sync.Mutex
	queue  queue
	ledger ledger
	window window
	search search
	ticks  ticker
	clock  clock
	arena  arena
	trees  []*tree // scratch for an emit's anchors
	tally  Counts

	read                int64 // the number up to which all is proven read
	unread, unreadBytes int   // ticks aside
	// forgotten is the number up to which the host may have finished a delivery
	// itself, so that a late ack is no fault.
	forgotten int64
	newestAck int64 // the highest number that the component has finished
	finished  int64 // how many it has finished since its start

	sample     int64 // the number of the tuple that is being timed, or 0
	sampleFrom time.Time

	acks    bool // false: reading a tuple finishes it
	buffers bool // see topology.Traits
	idle    bool // only more input can make the component act
	hungry  bool // Receive waits
	closing bool
}

func newBolt(t *task) *bolt {
	b := &bolt{task: t, wake: make(chan struct{}, 1), acks: t.info.Acks, ticks: newTicker(t.info.Conf)}
	b.window.size = firstWindow
	b.queue.resize(firstWindow)
	return b
}

// A tuple's id is its number in the ledger, doubled. A tick's has 1 added, so
// that it can be recognised at any time without being remembered.
func tupleID(number int64) topology.TupleID { return topology.TupleID(number << 1) }
func numberOf(id topology.TupleID) int64    { return int64(id >> 1) }
func isTick(id topology.TupleID) bool       { return id&1 == 1 }

func (b *bolt) Ready(traits topology.Traits) {
	b.mu.Lock()
	// A Go bolt acks by returning, so it keeps its guarantees even with 0 ackers.
	b.acks = b.info.Acks || (traits.Pid == 0 && b.node.Acks == nil)
	b.buffers = traits.Buffers
	b.mu.Unlock()
	b.task.Ready(traits)
}

func (b *bolt) Emit(e *topology.Emission) error {
	b.Alive()
	var stale topology.TupleID
	b.mu.Lock()
	d := delivery{values: b.arena.keep(e.Values)}
	b.tally.Emitted++
	trees := b.trees[:0]
	for _, id := range e.Anchors {
		anchor, fault := b.lookUp(id)
		if fault {
			stale = id
		}
		if anchor != nil && anchor.tree != nil && (len(trees) == 0 || trees[len(trees)-1] != anchor.tree) {
			trees = append(trees, anchor.tree)
		}
	}
	d.tree = join(trees)
	clear(trees)
	b.trees = trees
	if !b.acks && len(e.Anchors) > 0 {
		b.finishRead(numberOf(e.Anchors[len(e.Anchors)-1]) - 1)
	}
	b.mu.Unlock()

	if stale != 0 {
		if err := b.Fault("anchor", fmt.Sprintf("anchored an emit to tuple %d, which it had finished or never had", stale)); err != nil {
			return err
		}
	}
	return b.emit(e, d)
}

// lookUp returns the open delivery with an id, which the component has thereby
// proven read. If there is none, fault says whether the component is to blame.
func (b *bolt) lookUp(id topology.TupleID) (d *delivery, fault bool) {
	n := numberOf(id)
	if n <= 0 || n > b.ledger.last {
		return nil, true
	}
	if n > b.read {
		b.prove(n)
	}
	if isTick(id) {
		return nil, false
	}
	d = b.ledger.find(n)
	return d, d == nil && n > b.forgotten && b.acks
}

// prove notes that everything up to number n has been read.
func (b *bolt) prove(n int64) {
	for b.read < n {
		b.read++
		if d := b.ledger.find(b.read); d != nil {
			b.unread--
			b.unreadBytes -= len(d.values)
		}
	}
	if b.window.read(n) {
		b.queue.resize(b.window.size)
	}
	b.nudge()
}

// finishRead finishes everything up to number n, for a bolt that does not ack.
func (b *bolt) finishRead(n int64) {
	for n = min(n, b.read); b.forgotten < n; {
		b.forgotten++
		if d := b.ledger.find(b.forgotten); d != nil {
			b.tally.Acked++
			b.finish(b.forgotten, d).tree.release()
		}
	}
}

func (b *bolt) finish(n int64, d *delivery) delivery {
	b.finished++
	b.newestAck = max(b.newestAck, n)
	if n == b.sample {
		b.sample = 0
		b.tally.Latency += time.Since(b.sampleFrom)
		b.tally.Samples++
	}
	finished := b.ledger.remove(n, d)
	b.nudge()
	return finished
}

// settle finishes a tuple for Ack or Fail, and counts it. The delivery has no
// source if there was nothing to finish.
func (b *bolt) settle(id topology.TupleID, verb string, counter *int64) (settled delivery, err error) {
	b.Alive()
	b.mu.Lock()
	d, fault := b.lookUp(id)
	if d != nil {
		*counter++
		settled = b.finish(numberOf(id), d)
	}
	if !b.acks && !fault {
		b.finishRead(numberOf(id))
	}
	b.mu.Unlock()

	if fault {
		return settled, b.Fault("ack", fmt.Sprintf("%s tuple %d, which it had already acked or failed, or never had", verb, id))
	}
	if d != nil && !b.node.hasAcked.Load() {
		b.node.hasAcked.Store(true)
	}
	if d != nil && b.verbose {
		b.show(verb, settled)
	}
	return settled, nil
}

func (b *bolt) Ack(id topology.TupleID) error {
	d, err := b.settle(id, "acked", &b.tally.Acked)
	d.tree.release()
	return err
}

var (
	errFailed = errors.New("the bolt failed it")
	errClosed = errors.New("the bolt closed without finishing it")
)

func (b *bolt) Fail(id topology.TupleID, cause error) error {
	d, err := b.settle(id, "failed", &b.tally.Failed)
	if d.source == nil {
		return err
	}
	if cause == nil {
		cause = errFailed
	} else if traits := b.traits(); traits != nil && traits.Pid == 0 {
		b.Error(cause.Error()) // A child reports its errors apart.
	}
	b.reject(d, &failure{at: b.node, cause: cause})
	return nil
}

// reject fails a delivery's tree, or makes a dead letter of one that has none.
func (b *bolt) reject(d delivery, f *failure) {
	if d.tree == nil {
		b.bury(d, f)
		return
	}
	sometimes := &b.node.failures
	if errors.As(f.cause, new(*TimeoutError)) {
		sometimes = &b.node.timeouts
	}
	sometimes.Do(func() {
		b.run.log.Warn(fmt.Sprintf("%s failed %s: %v", b, describe(d), f.cause))
	})
	d.tree.fail(f)
}

func (b *bolt) Passed(id topology.TupleID, idle bool) {
	b.Alive()
	b.mu.Lock()
	defer b.mu.Unlock()
	n := min(numberOf(id), b.ledger.last)
	b.prove(n)
	if !b.acks {
		b.finishRead(n)
	}
	b.idle = idle && n == b.ledger.last
}

func (b *bolt) Backlog() (unread, held int) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.backlog()
}

// backlog counts unread ticks too. A bolt that does not ack holds nothing: a
// tuple that it has begun counts as unread until it is through with it.
func (b *bolt) backlog() (unread, held int) {
	unread, held = int(b.ledger.last-b.read), b.ledger.open-b.unread
	if !b.acks {
		return unread + held, 0
	}
	return unread, held
}

func (b *bolt) counts() Counts {
	b.mu.Lock()
	defer b.mu.Unlock()
	c := b.tally
	c.Queued, c.Pending = int64(b.queue.len()+len(b.search.suspects)), int64(b.ledger.open)
	return c
}
