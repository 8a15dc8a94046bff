// Package usage reads how much CPU time and memory child processes use.
package usage

import "time"

// Usage is what a child and the other processes in its group use together, so a
// child that is only a wrapper script still shows its program's figures.
type Usage struct {
	CPU    time.Duration // user and system, since it started
	Memory int64         // resident bytes
}

// Read returns the usage of the process groups that the given children lead. A
// group that has gone, or cannot be read, is left out.
func Read(pids []int) map[int]Usage {
	if len(pids) == 0 {
		return nil
	}
	wanted := make(map[int]bool, len(pids))
	for _, pid := range pids {
		wanted[pid] = true
	}
	return read(wanted)
}

func (u Usage) plus(cpu time.Duration, memory int64) Usage {
	return Usage{CPU: u.CPU + cpu, Memory: u.Memory + memory}
}
