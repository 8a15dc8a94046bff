package shell

import (
	"bytes"
	"fmt"
	"os"
	"runtime"
	"strconv"

	"golang.org/x/sys/unix"
)

const ioctlBuffered = unix.TIOCINQ

// yield lets whatever else can run on this core do so.
func yield() { _, _, _ = unix.RawSyscall(unix.SYS_SCHED_YIELD, 0, 0, 0) }

// lastCore returns the core on which a process last ran, or -1.
func lastCore(pid int) int {
	stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	const processor = 36 // among the fields after the name, which may hold anything
	if fields := bytes.Fields(stat[bytes.LastIndexByte(stat, ')')+1:]); len(fields) > processor {
		if cpu, err := strconv.Atoi(string(fields[processor])); err == nil {
			return cpu
		}
	}
	return -1
}

// pin keeps the calling goroutine on a core, if the host may use that one.
func pin(cpu int) (unpin func(), ok bool) {
	var allowed, one unix.CPUSet
	runtime.LockOSThread()
	_ = unix.SchedGetaffinity(0, &allowed) // An empty set fails below.
	if cpu >= 0 && allowed.IsSet(cpu) {
		one.Set(cpu)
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

// wakeReader ends a blocking read of a pipe, by writing a blank line into it.
func wakeReader(fd int) {
	if w, err := unix.Open(fmt.Sprint("/proc/self/fd/", fd), unix.O_WRONLY|unix.O_NONBLOCK|unix.O_CLOEXEC, 0); err == nil {
		_, _ = unix.Write(w, []byte("\n")) // Nobody waits at a full pipe.
		_ = unix.Close(w)
	}
}
