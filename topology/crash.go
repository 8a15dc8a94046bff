package topology

import (
	"fmt"
	"strings"
	"time"
)

// A Crash is the death of one task's component, with the evidence. Fields that
// do not apply are zero.
type Crash struct {
	Kind      string // "spout" or "bolt"
	Component string
	Task      int
	Pid       int
	Phase     Phase
	Cause     string // in one line

	Command  string // as a shell would take it
	Dir      string
	Exit     string // such as "exit status 1" or "signal: killed"
	Ran      time.Duration
	Trace    string // the error that a child reported last, or a goroutine's stack
	Stderr   string // its last lines
	LastSent string // the first tuple that it had not finished
	Hint     string
	Next     string // what the host does about it

	// Blameless says that the host's own probing killed the child, not a tuple.
	Blameless bool
	Err       error
}

// A Phase says when a component died.
type Phase string

// The phases, worded to follow the component's name.
const (
	Starting Phase = "could not start"
	Running  Phase = "crashed"
	Hung     Phase = "hung"
	Closing  Phase = "failed in its cleanup"
)

func (c *Crash) Unwrap() error { return c.Err }

// Error puts the cause on the first line, and the evidence below it.
func (c *Crash) Error() string {
	var b strings.Builder
	if c.Component != "" {
		fmt.Fprintf(&b, "%s %q (task %d", c.Kind, c.Component, c.Task)
		if c.Pid != 0 {
			fmt.Fprintf(&b, ", pid %d", c.Pid)
		}
		b.WriteString(") ")
	}
	fmt.Fprintf(&b, "%s: %s", c.Phase, c.Cause)

	command := c.Command
	if c.Dir != "" {
		command += " (in " + c.Dir + ")"
	}
	if c.Exit != "" {
		command += fmt.Sprintf(", %s after %s", c.Exit, c.Ran.Round(time.Millisecond))
	}
	for _, row := range [][2]string{
		{"command", command}, {"last sent", c.LastSent}, {"error", c.Trace},
		{"stderr", c.Stderr}, {"hint", c.Hint}, {"next", c.Next},
	} {
		if value := strings.TrimRight(row[1], "\r\n"); value != "" {
			fmt.Fprintf(&b, "\n  %-12s%s", row[0]+":", strings.ReplaceAll(value, "\n", "\n              "))
		}
	}
	return b.String()
}
