package shell

import (
	"runtime"
	"unsafe"

	"golang.org/x/sys/unix"
)

const ioctlBuffered = unix.TIOCINQ

// yield lets whatever else can run on this core do so.
func yield() { _, _, _ = unix.RawSyscall(unix.SYS_SCHED_YIELD, 0, 0, 0) }

// pin keeps the calling goroutine on the nth of the cores that it may use.
func pin(nth int) (unpin func(), ok bool) {
	var allowed, one unix.CPUSet
	runtime.LockOSThread()
	_ = unix.SchedGetaffinity(0, &allowed) // An empty set fails below.
	for cpu := range 8 * int(unsafe.Sizeof(allowed)) {
		if allowed.IsSet(cpu) {
			if nth--; nth == -1 {
				one.Set(cpu)
			}
		}
	}
	if unix.SchedSetaffinity(0, &one) != nil {
		runtime.UnlockOSThread()
		return nil, false
	}
	return func() {
		// A thread that stayed pinned must not run other goroutines, or start children.
		if unix.SchedSetaffinity(0, &allowed) == nil {
			runtime.UnlockOSThread()
		}
	}, true
}
