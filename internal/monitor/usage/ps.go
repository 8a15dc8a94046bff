package usage

import (
	"fmt"
	"os/exec"
	"strconv"
	"strings"
	"time"
)

// askPS serves macOS, where these figures otherwise need a C library. It is
// built everywhere, so that it is tested everywhere.
func askPS(groups map[int]bool) map[int]Usage {
	cmd := exec.Command("/bin/ps", "-A", "-o", "pgid=", "-o", "rss=", "-o", "time=")
	cmd.Env = []string{"LC_ALL=C"}
	out, _ := cmd.Output() // without ps there are no figures
	return parsePS(string(out), groups)
}

func parsePS(out string, groups map[int]bool) map[int]Usage {
	found := map[int]Usage{}
	for line := range strings.Lines(out) {
		var group int
		var kibibytes int64
		var clock string
		if _, err := fmt.Sscan(line, &group, &kibibytes, &clock); err == nil && groups[group] {
			found[group] = found[group].plus(parseClock(clock), kibibytes<<10)
		}
	}
	return found
}

// parseClock reads [[days-]hours:]minutes:seconds, where seconds may have a fraction.
func parseClock(clock string) (total time.Duration) {
	parts := strings.Split(strings.Replace(clock, "-", ":", 1), ":")
	for i, unit := range []time.Duration{time.Second, time.Minute, time.Hour, 24 * time.Hour} {
		if i < len(parts) {
			n, _ := strconv.ParseFloat(parts[len(parts)-1-i], 64)
			total += time.Duration(n * float64(unit))
		}
	}
	return total
}
