package usage

import (
	"bufio"
	"os/exec"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stormhost/stormhost/internal/testenv"
)

func TestAWrapperScriptShowsItsProgramsUsage(t *testing.T) {
	testenv.Need(t, "/bin/ps")
	const program = `
import sys, time
ballast = b"x" * (64 << 20)
while time.process_time() < 0.2: pass
print("ready", flush=True)
sys.stdin.read()`
	cmd := exec.Command("sh", "-c", `"$0" -c "$1"; exit`, testenv.Python(t), program)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	stdin, err := cmd.StdinPipe()
	require.NoError(t, err)
	defer stdin.Close()
	stdout, err := cmd.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, cmd.Start())
	_, err = bufio.NewReader(stdout).ReadString('\n')
	require.NoError(t, err)
	pid := cmd.Process.Pid

	found := Read([]int{pid})
	require.Len(t, found, 1)
	assert.InDelta(t, 0.6, found[pid].CPU.Seconds(), 0.45)
	assert.InDelta(t, 96<<20, found[pid].Memory, 32<<20)
	assert.InEpsilon(t, found[pid].Memory, askPS(map[int]bool{pid: true})[pid].Memory, 0.1)

	require.NoError(t, stdin.Close())
	require.NoError(t, cmd.Wait())
	assert.Empty(t, Read([]int{pid}))
}

func TestParsePS(t *testing.T) {
	const out = "    1   9000   5:00.00\n" +
		"  412   1024   0:01.25\n" + // as on macOS
		"  412   2048 123:00.50\n" +
		"  500      4 2-03:04:05\n" + // as on Linux
		"\n"
	assert.Equal(t, map[int]Usage{
		412: {CPU: 123*time.Minute + 1750*time.Millisecond, Memory: 3 << 20},
		500: {CPU: 51*time.Hour + 4*time.Minute + 5*time.Second, Memory: 4 << 10},
	}, parsePS(out, map[int]bool{412: true, 500: true, 600: true}))
}
