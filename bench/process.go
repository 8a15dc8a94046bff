package main

import (
	"os/exec"
	"slices"
	"time"

	"github.com/prometheus/procfs"
	"golang.org/x/sys/unix"
)

// usage is what one process has used, without its children. It is zero for one that has gone.
type usage struct {
	cpu            float64 // seconds
	resident, peak float64 // MB
}

func usageOf(pid int) usage {
	process, err := procfs.NewProc(pid)
	if err != nil {
		return usage{}
	}
	// The process's CPU clock, as clock_getcpuclockid(3) makes it: /proc counts in steps of 10 ms.
	var cpu unix.Timespec
	_ = unix.ClockGettime(^int32(pid)<<3|2, &cpu)
	status, _ := process.NewStatus()
	return usage{time.Duration(cpu.Nano()).Seconds(), float64(status.VmRSS) / 1e6, float64(status.VmHWM) / 1e6}
}

// observe runs a command, and follows its usage: what wait(2) reports includes its children's.
func observe(cmd *exec.Cmd, started func(pid int)) (took time.Duration, used usage, err error) {
	start := time.Now()
	if err := cmd.Start(); err != nil {
		return 0, used, err
	}
	started(cmd.Process.Pid)
	exited, poll := make(chan error), time.Tick(25*time.Millisecond)
	go func() { exited <- cmd.Wait() }()
	for {
		select {
		case err := <-exited:
			return time.Since(start), used, err
		case <-poll:
			now := usageOf(cmd.Process.Pid)
			used.cpu, used.peak = max(used.cpu, now.cpu), max(used.peak, now.peak)
		}
	}
}

// childrenOf returns the living children of a process that run one of the scripts.
func childrenOf(pid int, scripts ...string) (children []int) {
	all, _ := procfs.AllProcs() // only those of our own namespace
	for _, process := range all {
		stat, _ := process.Stat()
		argv, _ := process.CmdLine()
		if stat.PPID == pid && slices.ContainsFunc(argv, func(arg string) bool { return slices.Contains(scripts, arg) }) {
			children = append(children, process.PID)
		}
	}
	return children
}

// cpuShare returns the percentage of a core that a process uses while f runs.
func cpuShare(pid int, f func()) float64 {
	start, before := time.Now(), usageOf(pid).cpu
	f()
	return 100 * (usageOf(pid).cpu - before) / time.Since(start).Seconds()
}
