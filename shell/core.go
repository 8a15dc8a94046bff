package shell

import (
	"runtime"
	"sync"
)

// cores is what the readers of this process know of each other.
var cores struct {
	sync.Mutex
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
	cpu       int
	unpin     func()
	idleReads int // since the last round trip
}

// follow moves the hold to the core on which a process last ran.
func (c *core) follow(pid int) {
	if cpu := lastCore(pid); !c.held || cpu != c.cpu {
		c.release()
		c.cpu = cpu
		c.unpin, c.held = pin(cpu)
	}
}

// quiet counts a read that is no round trip, and reports whether those are still few.
func (c *core) quiet() bool {
	c.idleReads++
	return c.idleReads < 64
}

func (c *core) release() {
	if c.held {
		c.unpin()
		c.held = false
	}
}
