package usage

import (
	"syscall"
	"time"

	"github.com/prometheus/procfs"
)

// tick is the unit of times in /proc.
const tick = time.Second / 100

func read(groups map[int]bool) map[int]Usage {
	found := map[int]Usage{}
	procs, _ := procfs.AllProcs() // without /proc there are no figures
	for _, proc := range procs {
		// Asking for the group first is far cheaper than reading every stat file.
		group, err := syscall.Getpgid(proc.PID)
		if err != nil || !groups[group] {
			continue
		}
		if stat, err := proc.Stat(); err == nil {
			ticks := int(stat.UTime+stat.STime) + stat.CUTime + stat.CSTime
			found[group] = found[group].plus(time.Duration(ticks)*tick, int64(stat.ResidentMemory()))
		}
	}
	return found
}
