package shell

import "time"

// Adapters that flush every frame cost more in wake-ups than in parsing, most of
// all when those cross cores. A pacer picks the cheapest way to wait for one.
//
// A child that waits for task ids after each emit is in lockstep with its reader.
// The reader then yields its core to it before it looks for the next frame. If each
// core has one such child, each reader follows its child to the core that the kernel
// has given it, and waits there in a plain read. A child that just streams small
// frames is read once a millisecond. Children are never pinned, and nothing spins.
type pacer struct {
	out *output
	pid int // as the child gives it, since the process that was started may be a wrapper

	trickle int // small reads in a row, from a child with a backlog

	epoch          int64 // the period that trips are being counted in
	trips, unaided int   // round trips in this period, and in the last one without a core
	core           core
	noCoreUntil    int64
	noYieldUntil   time.Time
	yieldRest      time.Duration
}

const (
	epochLength = 25 * time.Millisecond
	briskTrips  = 50 // in an epoch; fewer are not worth a core
	coreRest    = 20 // epochs without a core, after one in which it did not help
	// slowYield shows that a yield has given the core to something else than a child.
	slowYield = time.Millisecond
)

var firstEpoch = time.Now()

// read reads a child that has just been sent some task-id replies, and may have
// a backlog of input.
func (p *pacer) read(b []byte, replies int, backlog bool) (n int, err error) {
	switch {
	case replies == 1:
		p.roundTrip()
	case p.trickle >= 16 && backlog && !p.core.held && p.out.detach():
		time.Sleep(time.Millisecond)
		n = p.out.readDetached(b, false)
	}
	if p.core.held && (replies == 1 || p.core.quiet()) && p.out.detach() {
		n = p.out.readDetached(b, true)
	}
	if n == 0 {
		p.core.release()
		n, err = p.out.Read(b)
	}
	if p.trickle++; replies > 0 || !backlog || n > len(b)/2 {
		p.trickle = 0
	}
	return n, err
}

func (p *pacer) roundTrip() {
	now := time.Now()
	if epoch := int64(now.Sub(firstEpoch) / epochLength); epoch != p.epoch {
		p.review(epoch)
	}
	p.core.idleReads = 0
	if p.trips++; p.trips == briskTrips {
		countBrisk(p.epoch)
	}
	if p.core.held || now.Before(p.noYieldUntil) {
		return
	}
	yield()
	if took := time.Since(now); took > slowYield {
		p.yieldRest = min(max(2*p.yieldRest, took), time.Second)
		p.noYieldUntil = now.Add(took + p.yieldRest)
	} else {
		p.yieldRest -= p.yieldRest / 64
	}
}

// review takes or gives up a core, by how the last epoch went.
func (p *pacer) review(epoch int64) {
	switch wanted := p.trips >= briskTrips && oneBriskPerCore(epoch); {
	case !p.core.held:
		if p.unaided = p.trips; wanted && epoch >= p.noCoreUntil {
			p.core.follow(p.pid)
		}
	case !wanted:
		p.core.release()
	case p.trips < p.unaided/2: // Something else is using that core.
		p.core.release()
		p.noCoreUntil = epoch + coreRest
	default:
		p.core.follow(p.pid)
	}
	p.epoch, p.trips = epoch, 0
}

// stop must be called on the reader's goroutine, as it ends.
func (p *pacer) stop() {
	p.core.release()
	p.out.attach()
}
