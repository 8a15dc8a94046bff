package shell

import (
	"runtime"
	"slices"
	"sync"
)

// cores is what the readers of this process know of each other.
var cores struct {
	sync.Mutex
	taken         []int // indexes among the cores that the process may use
	epoch         int64
	brisk, before int // readers in lockstep in that epoch, and in the one before
}

func advance(epoch int64) {
	if epoch > cores.epoch {
		cores.epoch, cores.before, cores.brisk = epoch, cores.brisk, 0
	}
}

func countBrisk(epoch int64) {
	cores.Lock()
	defer cores.Unlock()
	advance(epoch)
	cores.brisk++
}

// oneBriskPerCore is false under a CPU quota, which lowers GOMAXPROCS.
func oneBriskPerCore(epoch int64) bool {
	cores.Lock()
	defer cores.Unlock()
	advance(epoch)
	return cores.before == runtime.NumCPU() && cores.before <= runtime.GOMAXPROCS(0)
}

// A core is one goroutine's hold on a core.
type core struct {
	held      bool
	index     int
	unpin     func()
	idleReads int // since the last round trip
}

func (c *core) take() {
	cores.Lock()
	defer cores.Unlock()
	for c.index = 0; slices.Contains(cores.taken, c.index); {
		c.index++
	}
	if c.unpin, c.held = pin(c.index); c.held {
		cores.taken = append(cores.taken, c.index)
	}
}

// quiet counts a read that is no round trip, and reports whether those are still few.
func (c *core) quiet() bool {
	c.idleReads++
	return c.idleReads < 64
}

func (c *core) release() {
	if !c.held {
		return
	}
	c.unpin()
	c.held = false
	cores.Lock()
	defer cores.Unlock()
	cores.taken = slices.DeleteFunc(cores.taken, func(index int) bool { return index == c.index })
}
