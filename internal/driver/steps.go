package driver

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/stormhost/stormhost/multilang"
	"github.com/stormhost/stormhost/topology"
)

// Tuple writes a tuple whose values are a JSON array, and returns its id.
func (d *Driver) Tuple(from Source, values multilang.Value) (id string) {
	from = from.or(d.source)
	in := multilang.Input{Component: from.Component, Stream: from.Stream, Tuple: values, ID: d.newID()}
	if tasks := d.tasks(from.Component); len(tasks) > 0 {
		in.Task = tasks[0]
	}
	return d.send(in)
}

// Tick writes a tick tuple and returns its id. Its value is the config's tick
// period, or else 1.
func (d *Driver) Tick() (id string) {
	period := topology.Config(d.handshake.Conf).Int(topology.KeyTickPeriod, 1)
	return d.send(multilang.Tick(d.newID(), period))
}

// Heartbeat writes a heartbeat and returns its id. [Driver.AwaitSync] waits for the answer.
func (d *Driver) Heartbeat() (id string) {
	d.ledger.owed++
	return d.send(multilang.Heartbeat(d.newID()))
}

// Command gives a spout a command and waits for its sync. The id is that of an
// ack or fail, as the spout emitted it, and otherwise nil. A spout that reports an
// error, syncs and exits, as pystorm does, has died of the command.
func (d *Driver) Command(command multilang.Command, id multilang.Value) error {
	d.ledger.owed, d.ledger.commanded = 1, true
	d.send(multilang.Input{Command: command, ID: id})
	err := d.Await(fmt.Sprintf("its sync after %q", command), d.Synced)
	if err != nil || !d.ledger.suspect {
		return err
	}
	d.ledger.suspect = false
	return d.awaitSurvival(fmt.Sprintf("it to go on after %q", command))
}

// Cleanup runs the cleanup hook of a component that has accepted the extension.
// What the hook prints arrives in output frames.
func (d *Driver) Cleanup() error {
	d.send(multilang.Input{Command: multilang.Cleanup})
	return d.Await("the end of its cleanup", func() bool { return d.ledger.closed })
}

// Extension returns what the component said of itself in accepting the
// extension, or nil if it did not.
func (d *Driver) Extension() *multilang.Extension { return d.ledger.pid.Extension }

// Outcome returns multilang.Ack or multilang.Fail, whichever came first for a
// tuple, or "" while the bolt holds it.
func (d *Driver) Outcome(id string) multilang.Command { return d.ledger.finished[id] }

// Finished reports whether all of the tuples have been acked or failed.
func (d *Driver) Finished(ids ...string) bool {
	return !slices.ContainsFunc(ids, func(id string) bool { return d.Outcome(id) == "" })
}

// Synced reports whether every heartbeat or command has had its sync.
func (d *Driver) Synced() bool { return d.ledger.owed == 0 }

// AwaitFinish waits until the tuples are acked or failed. Each has a wait of its
// own, so a slow bolt's times do not add up.
func (d *Driver) AwaitFinish(ids ...string) error {
	for _, id := range ids {
		if err := d.Await(fmt.Sprintf("an ack or fail of tuple %q", id), func() bool { return d.Finished(id) }); err != nil {
			return err
		}
	}
	return nil
}

// AwaitSync waits for the answers to all heartbeats so far.
func (d *Driver) AwaitSync() error { return d.Await("its sync after a heartbeat", d.Synced) }

// Settle waits until a bolt has done all that its input so far makes it do
// without a timer or a thread of its own. It sends heartbeats until one is
// answered with no task ids written behind it, since those may set off more.
func (d *Driver) Settle() error {
	deadline := time.Now().Add(d.Timeout)
	for {
		replies := d.ledger.replies
		d.Heartbeat()
		err := d.wait("its sync after a heartbeat", d.Timeout, time.Until(deadline), nil, d.Synced)
		if err != nil || d.ledger.replies == replies {
			return err
		}
	}
}

func (d *Driver) newID() multilang.Value {
	d.ledger.nextID++
	return strconv.AppendQuote(nil, strconv.FormatInt(d.ledger.nextID-1, 10))
}

func (d *Driver) send(in multilang.Input) (id string) {
	d.write(in.Append(nil))
	return in.ID.String()
}

const frameEnd = "\nend\n"

func (d *Driver) write(frame []byte) {
	json := strings.TrimSuffix(string(frame), frameEnd)
	if d.Rewrite != nil {
		json = d.Rewrite(json)
	}
	d.note(Frame{Sent: true, Text: json})
	data := []byte(json + frameEnd)
	if n := min(d.Drip, len(data)); n > 0 {
		d.in.push(chunk{data: data[:n:n], drip: true})
		d.Drip, data = d.Drip-n, data[n:]
	}
	d.in.push(chunk{data: data})
}

// Together makes all that steps writes reach the child in one write.
func (d *Driver) Together(steps func()) {
	d.in.hold(true)
	defer d.in.hold(false)
	steps()
}
