package shell

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"maps"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strconv"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/stormhost/stormhost/multilang"
	"github.com/stormhost/stormhost/topology"
)

// Serve runs a Go spout or bolt as a child of stormhost or of Apache Storm, over
// the process's stdin and stdout. Call it from main, and exit with status 1 if it
// returns an error. It returns nil once the host has closed it, or at SIGTERM.
//
// From then on, whatever else writes to stdout goes to stderr, and so to the
// host's log. Results go to [topology.Info.Stdout].
func Serve(c topology.Component) error {
	fd, err := unix.FcntlInt(uintptr(syscall.Stdout), unix.F_DUPFD_CLOEXEC, 0)
	if err == nil {
		err = unix.Dup2(syscall.Stderr, syscall.Stdout)
	}
	if err != nil {
		return fmt.Errorf("taking over stdout: %w", err)
	}
	// Storm closes stderr as it sends SIGTERM, and a print must not end the cleanup.
	// Unlike an ignored signal, a caught one is not passed on to subprocesses.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM)
	defer stop()
	return ServeIO(ctx, c, os.Stdin, os.NewFile(uintptr(fd), "stdout"))
}

// ServeIO is [Serve] over any streams. The end of ctx closes the component. A
// Read of in may still be blocked when it returns.
//
// For a spout that is no [topology.Failer], it replays failed tuples at once:
// three times under stormhost, and on Storm for as long as they fail. With 0
// ackers the host acks each tuple at once, so none is replayed.
func ServeIO(ctx context.Context, c topology.Component, in io.Reader, out io.Writer) error {
	g := newGuest(ctx, in, out)
	defer g.stop()
	if err := g.shakeHands(); err != nil {
		return err
	}
	// The component's own context outlasts ctx, so that it can close in order.
	alive, end := context.WithCancel(context.WithoutCancel(ctx))
	defer end()
	err := c.Run(alive, newGuestBolt(g))
	if errors.Is(err, topology.ErrWrongKind) {
		g.info.IsSpout = true
		spout := newGuestSpout(g)
		err = errors.Join(c.Run(alive, spout), spout.failure())
	}
	var crash *topology.Crash
	switch {
	case errors.As(err, &crash) && crash.Trace != "":
		g.Error(crash.Cause + "\n" + crash.Trace)
	case err != nil:
		g.Error(err.Error())
	case g.extended:
		g.out.put(&multilang.Message{Command: multilang.Closed})
	}
	g.out.flush()
	return errors.Join(err, g.in.failure())
}

// A guest is the part of [topology.Task] that served spouts and bolts share.
type guest struct {
	info     topology.Info
	stop     context.CancelFunc
	extended bool // the host is stormhost
	in       *guestInput
	out      *guestOutput
}

func newGuest(ctx context.Context, in io.Reader, out io.Writer) *guest {
	g := &guest{out: newGuestOutput(out)}
	g.info.Stopping, g.stop = context.WithCancel(ctx)
	g.in = newGuestInput(g.info.Stopping, g.stop, in)
	return g
}

func (g *guest) shakeHands() error {
	var h multilang.Handshake
	frame, err := g.in.first()
	if err != nil {
		return fmt.Errorf("reading the handshake: %w", err)
	}
	if err := h.Parse(frame); err != nil {
		return err
	}
	pid := multilang.Message{Pid: os.Getpid()}
	if err := os.WriteFile(filepath.Join(h.PidDir, strconv.Itoa(pid.Pid)), nil, 0o600); err != nil {
		return err
	}
	if g.extended = h.Extension; g.extended {
		pid.Extension = &multilang.Extension{Cleanup: true}
	}
	g.out.put(&pid)
	g.out.flush()

	info := &g.info
	info.Context, info.Conf = h.Context, h.Conf
	info.Acks = info.Conf.Int(topology.KeyAckers, 1) > 0
	for _, id := range slices.Sorted(maps.Keys(info.Tasks)) {
		if id == info.TaskID {
			info.Index = info.Count
		}
		if info.Tasks[id] == info.ComponentID {
			info.Count++
		}
	}
	info.Count = max(info.Count, 1)
	info.Log = slog.New(&frameHandler{out: g.out})
	info.Stdout = resultWriter{g}
	return nil
}

func (g *guest) Info() *topology.Info    { return &g.info }
func (g *guest) Ready(topology.Traits)   { g.in.start() }
func (g *guest) Alive()                  {}
func (g *guest) Flush()                  { g.out.flush() }
func (g *guest) Fault(_, _ string) error { return nil } // The host is the judge of that.

// Pause sends a frame every second, since a host takes a silent child for hung.
func (g *guest) Pause() (resume func()) {
	resumed := make(chan struct{})
	timer := time.AfterFunc(time.Second, func() {
		for {
			g.out.put(&multilang.Message{Command: multilang.Log, Level: multilang.LevelTrace, Text: "still waiting"})
			select {
			case <-resumed:
				return
			case <-time.After(time.Second):
			}
		}
	})
	return func() {
		timer.Stop()
		close(resumed)
	}
}

func (g *guest) Error(message string) {
	g.out.put(&multilang.Message{Command: multilang.Error, Text: message})
}

// Metric does nothing on Storm, which dies of a metric that no Java code has registered.
func (g *guest) Metric(name string, value float64) {
	if g.extended {
		params, _ := multilang.Encode(value)
		g.out.put(&multilang.Message{Command: multilang.Metrics, Name: name, Params: params})
	}
}

// emit writes e, as m with its anchors or id, and waits for the task ids if they
// are wanted. It unlocks order, which the caller holds, once the frame has its place.
func (g *guest) emit(e *topology.Emission, m *multilang.Message, order *sync.Mutex) error {
	m.Command, m.Stream, m.Task, m.Tuple, m.NoTaskIDs = multilang.Emit, e.Stream, e.Task, e.Values, !e.WantReceivers
	if !m.WantsTaskIDs() {
		if e.WantReceivers {
			e.Receivers = append(e.Receivers[:0], e.Task)
		}
		g.out.put(m)
		order.Unlock()
		return nil
	}
	reply := make(chan []int, 1)
	g.out.putWith(m, func() { g.in.expect(reply) })
	order.Unlock()
	g.out.flush()
	var ok bool
	if e.Receivers, ok = <-reply; !ok {
		return topology.ErrStopped
	}
	return nil
}

// The halves of [topology.Task] that do not apply.

func (g *guest) Receive(context.Context, []topology.Tuple) ([]topology.Tuple, error) {
	return nil, topology.ErrWrongKind
}
func (g *guest) Turn(context.Context) (topology.Turn, error) {
	return topology.Turn{}, topology.ErrWrongKind
}
func (g *guest) Ack(topology.TupleID) error         { return topology.ErrWrongKind }
func (g *guest) Fail(topology.TupleID, error) error { return topology.ErrWrongKind }
func (g *guest) Passed(topology.TupleID, bool)      {}
func (g *guest) Backlog() (unread, held int)        { return 0, 0 }
func (g *guest) Finish(error)                       {}
