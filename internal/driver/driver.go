// Package driver plays the host to one spout or bolt, a step at a time, for the
// tools that test components.
//
// A step is a write, which never blocks, followed by a wait:
//
//	d, err := driver.Launch(ctx, shell.Command("python3", "split.py"), driver.Options{})
//	defer d.Close()
//	_, err = d.Handshake()
//	id := d.Tuple(driver.Source{}, multilang.Value(`["to be"]`))
//	err = d.AwaitFinish(id) // or Settle, for a bolt that may hold the tuple
//	frames := d.Take()
//
// The child's frames are read, and its emits answered with task ids, only during
// a wait. Every wait has a deadline and fails with an [*Error]. A Driver belongs
// to one goroutine.
package driver

import (
	"cmp"
	"context"
	"syscall"
	"time"

	"github.com/stormhost/stormhost/multilang"
	"github.com/stormhost/stormhost/topology"
)

// DefaultTimeout limits a wait unless [Options.Timeout] does.
const DefaultTimeout = 10 * time.Second

// A Driver is the host's end of one running component. Its fields may be changed
// between steps.
type Driver struct {
	// Timeout limits each wait as a whole, however much the child writes.
	Timeout time.Duration
	// Observe, if set, sees each frame in either direction.
	Observe func(Frame)
	// Receivers returns the task ids that answer an emit. It is called just before
	// they are written, so what it sends itself comes first. It starts out as
	// a function that follows the handshake's context.
	Receivers func(emit *multilang.Message) []int
	// Rewrite, if set, changes the JSON of each frame before it is written.
	Rewrite func(json string) string
	// Drip is how many of the next bytes the child must read one at a time.
	Drip int

	ctx       context.Context
	handshake multilang.Handshake
	source    Source
	child     child
	in        *writer
	out       *reader
	record    record
	ledger    ledger
}

// Launch starts a component, which then waits for [Driver.Handshake]. A *shell.Cmd
// runs as a child process, and any other component in this one. The component ends
// with [Driver.Close], which the caller must call, and ctx ends any wait.
func Launch(ctx context.Context, component topology.Component, opts Options) (*Driver, error) {
	info, err := opts.info()
	if err != nil {
		return nil, err
	}
	c, err := launch(ctx, component, info.Conf)
	if err != nil {
		return nil, err
	}
	d := &Driver{
		Timeout:   cmp.Or(opts.Timeout, DefaultTimeout),
		ctx:       ctx,
		handshake: multilang.Handshake{PidDir: c.pidDir(), Conf: info.Conf, Context: info.Context, Extension: opts.Extension},
		source:    firstSource(info, opts.Inputs),
		child:     c,
		in:        startWriter(c),
		out:       startReader(c),
		ledger:    ledger{nextID: cmp.Or(opts.FirstID, 1), finished: map[string]multilang.Command{}},
	}
	d.Receivers = d.subscribers
	return d, nil
}

// Handshake writes the handshake and waits for the pid frame, which it returns.
func (d *Driver) Handshake() (*multilang.Message, error) {
	frame, err := d.handshake.Append(nil)
	if err != nil {
		return nil, err
	}
	d.write(frame)
	err = d.Await("its pid", func() bool { return d.ledger.pid != nil })
	return d.ledger.pid, err
}

// Context returns what the handshake tells the component of its topology.
func (d *Driver) Context() multilang.Context { return d.handshake.Context }

// PidDir returns the folder that the handshake names for the pid file.
func (d *Driver) PidDir() string { return d.handshake.PidDir }

// Pid returns the id of the process that was started, or 0 if none was.
func (d *Driver) Pid() int {
	if p, ok := d.child.(process); ok {
		return p.Pid
	}
	return 0
}

// Stderr returns the end of what a child process has written to stderr.
func (d *Driver) Stderr() string { return d.child.Stderr() }

// Finish closes the component's stdin once all is written, and waits for it to
// end. Many adapters report an error then, which [Driver.Take] returns too.
func (d *Driver) Finish() error {
	d.in.push(chunk{closes: true})
	return d.awaitExit("it to exit at the end of stdin")
}

// Terminate sends SIGTERM and waits for the component to end.
func (d *Driver) Terminate() error {
	d.child.signal(syscall.SIGTERM)
	return d.awaitExit("it to exit on SIGTERM")
}

// Close kills the component and all that it started. It may be called again.
func (d *Driver) Close() {
	d.in.stop()
	d.out.stop()
	d.child.kill()
}
