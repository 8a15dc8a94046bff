package resources_test

import (
	"fmt"
	"os"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/stormhost/stormhost/internal/testenv"
)

var (
	printedAtCleanup = strings.Repeat("é", 100000) + "\ntotal"
	sentAtCleanup    = []string{emitted(`"anchors":["1"],"tuple":["last"]`), acked(1)}
)

var endings = map[string]func(*child){
	"command": func(c *child) { c.send(cleanup) },
	"EOF":     func(c *child) { c.stdin.Close() },
	"SIGTERM": func(c *child) { require.NoError(c.t, c.cmd.Process.Signal(syscall.SIGTERM)) },
}

func TestCleanupPrintsAreOutput(t *testing.T) {
	for name, end := range endings {
		t.Run(name, func(t *testing.T) {
			scenario(t, "Cleanup", extended, func(t *testing.T, c *child) {
				require.True(t, c.pid.Stormhost.Cleanup)
				c.send(input(1))
				c.expect(logged("holding"))
				end(c)
				var output string
				var others []string
				for f := c.next(); f.text != closed; f = c.next() {
					if output += f.Msg; f.Command != "output" {
						others = append(others, f.text)
					}
				}
				require.True(t, output == printedAtCleanup, "got %d bytes", len(output))
				require.Equal(t, sentAtCleanup, others)
				require.Zero(t, c.exit())
				require.Empty(t, c.log())
			})
		})
	}
}

func TestCleanupPrintsAreLoggedOnApacheStorm(t *testing.T) {
	for _, name := range []string{"EOF", "SIGTERM"} {
		t.Run(name, func(t *testing.T) {
			scenario(t, "Cleanup", plain, func(t *testing.T, c *child) {
				require.Nil(t, c.pid.Stormhost)
				c.send(input(1), heartbeat)
				c.expect(logged("holding"), synced)
				endings[name](c)
				c.expect(sentAtCleanup...)
				require.Zero(t, c.exit())
				require.True(t, c.log() == printedAtCleanup)
			})
		})
	}
}

// Java closes all of a child's pipes as it ends the child.
func TestCleanupOutlastsStderrOnApacheStorm(t *testing.T) {
	for ext, interpreter := range interpreters {
		t.Run(ext, func(t *testing.T) {
			t.Parallel()
			testenv.Need(t, interpreter)
			unread, log, err := os.Pipe()
			require.NoError(t, err)
			defer log.Close()
			c := startWithLog(t, log, plain, interpreter, "testdata/scenarios."+ext, "Cleanup")
			c.send(input(1))
			c.expect(logged("holding"))
			unread.Close()
			c.stdin.Close()
			c.expect(sentAtCleanup...)
			require.Zero(t, c.exit())
		})
	}
}

func TestFailedCleanupIsAnError(t *testing.T) {
	scenario(t, "BadCleanup", extended, func(t *testing.T, c *child) {
		c.send(cleanup)
		f := c.next()
		require.Equal(t, "error", f.Command)
		require.Contains(t, f.Msg, "disk full")
		require.Equal(t, 1, c.exit())
	})
}

func TestCleanupThatNeedsAnArgumentIsAHelper(t *testing.T) {
	scenario(t, "Helper", extended, func(t *testing.T, c *child) {
		require.False(t, c.pid.Stormhost.Cleanup)
		c.send(cleanup)
		c.expect(closed)
		require.Zero(t, c.exit())
	})
}

func TestHeartbeatSaysWhetherOnlyInputCanWakeTheBolt(t *testing.T) {
	test := func(t *testing.T, c *child) {
		require.False(t, c.pid.Stormhost.Cleanup)
		c.send(heartbeat)
		c.expect(`{"command":"sync","idle":true}`)
		c.send(input(1), heartbeat)
		c.expect(synced)
		c.send(cleanup)
		c.expect(closed)
		require.Zero(t, c.exit())
	}
	scenario(t, "Busy", extended, test)
	scenario(t, "Alarm", extended, test, "py")
}

func TestAdaptersOwnTimerDoesNotCountAsWork(t *testing.T) {
	scenario(t, "Echo", extended, func(t *testing.T, c *child) {
		for id := range 3000 {
			c.send(input(id), heartbeat)
			require.Equal(t, "emit", c.next().Command)
			c.expect(acked(id), `{"command":"sync","idle":true}`)
		}
		c.stdin.Close()
		c.expect(closed)
		require.Zero(t, c.exit())
	})
}

func TestCrashFollowsWhatWasBuffered(t *testing.T) {
	scenario(t, "Crash", extended, func(t *testing.T, c *child) {
		c.send(input(1))
		c.expect(emitted(`"anchors":[],"tuple":["sent"]`))
		f := c.next()
		require.Equal(t, "error", f.Command)
		require.Contains(t, f.Msg, "no such word")
		require.Contains(t, f.Msg, "scenarios.")
		c.exit()
	})
}

func TestExitLosesNothing(t *testing.T) {
	test := func(t *testing.T, c *child) {
		c.send(`{"command":"next","count":9}`)
		c.expect(emitted(`"tuple":["sent"]`))
		require.Zero(t, c.exit())
	}
	scenario(t, "Exits", extended, test)
	scenario(t, "ExitsHard", extended, test, "py", "rb")
}

func numbered(n int) string { return emitted(fmt.Sprintf(`"id":%d,"tuple":[%d]`, n, n)) }

func TestSpoutCommandsComeInBatches(t *testing.T) {
	scenario(t, "Five", extended, func(t *testing.T, c *child) {
		// A command may end early, when its time is up, but not go past its count.
		for sent, finished := 0, false; !finished; {
			c.send(`{"command":"next","count":2}`)
			before := sent
			for f := c.next(); f.text != synced; f = c.next() {
				if finished = f.Command == "finish"; !finished {
					sent++
					require.Equal(t, numbered(sent), f.text)
				}
			}
			require.Contains(t, []int{1, 2}, sent-before)
			require.Equal(t, sent == 5, finished)
		}
		c.send(`{"command":"ack","ids":[1,"two"]}`, `{"command":"fail","ids":[0]}`, `{"command":"next","count":2}`, cleanup)
		c.expect(logged("acked 1"), logged("acked two"), synced, emitted(`"id":0,"tuple":["again"]`), synced, synced, closed)
		require.Zero(t, c.exit())
	})
}

func TestSpoutSpeaksThePlainProtocolOnApacheStorm(t *testing.T) {
	scenario(t, "Five", plain, func(t *testing.T, c *child) {
		c.send(`{"command":"activate","id":""}`)
		c.expect(synced)
		for n := 1; n <= 6; n++ {
			c.send(`{"command":"next","id":""}`)
			if n <= 5 {
				c.expect(numbered(n))
			}
			c.expect(synced)
		}
		c.send(`{"command":"ack","id":3}`)
		c.expect(logged("acked 3"), synced)
		c.stdin.Close()
		require.Zero(t, c.exit())
	})
}
