package shell

import (
	"io"
	"os"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestADetachedPipeLosesNothingAndStillEndsWithItsChild(t *testing.T) {
	// The grandchild leaves the group, and holds stdout open.
	const script = `import os, sys
if os.fork() == 0:
    os.setsid()
    os.read(os.pipe()[0], 1)
os.write(1, b"first")
sys.stdin.readline()
os.write(1, b"last")`
	p, err := Command("python3", "-c", script).Start(nil)
	require.NoError(t, err)
	defer p.Close()

	require.True(t, p.stdout.detach())
	b := make([]byte, 100)
	assert.Equal(t, "first", string(b[:p.stdout.readDetached(b, true)]))
	assert.Zero(t, p.stdout.readDetached(b, false))
	_, err = p.Write([]byte("\n"))
	require.NoError(t, err)
	var rest []byte
	for runtime.GOOS == "linux" && p.stdout.detach() { // The last read waits for the exit.
		rest = append(rest, b[:p.stdout.readDetached(b, true)]...)
	}
	more, err := io.ReadAll(p)
	require.NoError(t, err)
	assert.Equal(t, "last", strings.TrimSpace(string(rest)+string(more)))
}

func TestAReaderKeepsACoreOnlyWhileThatHelps(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux pins threads")
	}
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(runtime.NumCPU()))
	p := pacer{pid: os.Getpid()}
	defer p.core.release()
	epoch := int64(time.Since(firstEpoch)/epochLength) + 1
	defer func() { cores.epoch = 0 }()
	holdsAfter := func(readers, trips int) bool {
		for range readers {
			countBrisk(epoch)
		}
		epoch++
		p.trips = trips
		p.review(epoch)
		return p.core.held
	}
	n := runtime.NumCPU()
	assert.False(t, holdsAfter(n+1, 1000), "more children than cores")
	assert.True(t, holdsAfter(n, 1000))
	assert.True(t, holdsAfter(n, 1500))
	assert.False(t, holdsAfter(n, 400), "other work has slowed it")
	for range coreRest - 1 {
		assert.False(t, holdsAfter(n, 1000), "it rests")
	}
	assert.True(t, holdsAfter(n, 1000))
	if runtime.GOMAXPROCS(1); n > 1 {
		assert.False(t, holdsAfter(n, 1000), "a CPU quota")
	}
}
