// Package shell runs spouts and bolts as child processes that speak Storm's
// multilang protocol, and lets a Go spout or bolt be such a child.
//
// [Command] makes a component for a topology. [Serve] is the other end of the
// pipe. [Process] is one child and its pipes, for tools that speak to it themselves.
package shell

import "al.essio.dev/pkg/shellescape"

// A Cmd is a spout or bolt that runs as a child process, one for each task. It
// is a topology.Component, and must not be changed once it runs.
//
// A child that imports the storm module and has none of its own gets stormhost's.
type Cmd struct {
	Args []string // the program and its arguments; no shell reads them
	Dir  string   // empty means the host's working directory

	// Env adds to the host's environment and to topology.environment. As on Storm,
	// its PATH is appended to the inherited one.
	Env map[string]string

	// Activate says whether a spout is sent activate and deactivate, and
	// Heartbeats whether a bolt is sent heartbeats.
	Activate, Heartbeats Mode
}

// A Mode says whether a child is sent frames that some adapters cannot take.
type Mode int

// The modes.
const (
	Auto Mode = iota // send them, and restart without them a child that dies of one
	On
	Off
)

// Command returns the component that runs a program with the given arguments.
func Command(program string, args ...string) *Cmd {
	return &Cmd{Args: append([]string{program}, args...)}
}

// String returns the command as a shell would take it.
func (c *Cmd) String() string { return shellescape.QuoteCommand(c.Args) }
