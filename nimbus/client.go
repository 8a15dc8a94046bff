// Package nimbus runs a topology of child processes on an Apache Storm cluster.
//
// [Pack] checks a topology and gathers what its jar will hold. A [Client] submits
// that, and lists, pauses and kills what runs. Neither needs Java. A cluster that
// demands SASL or TLS is not supported.
package nimbus

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"slices"
	"strings"
	"time"

	"github.com/stormhost/stormhost/internal/text"
)

// The errors of a [Client] wrap one of these where it fits.
var (
	ErrUnreachable = errors.New("cannot reach Nimbus")
	ErrDenied      = errors.New("access denied")
	ErrNameTaken   = errors.New("the name is taken")
	ErrTooFewSlots = errors.New("too few free slots")
	ErrInvalid     = errors.New("the cluster rejects the topology")
	ErrNotRunning  = errors.New("no such topology")
)

// DefaultTimeout is the default of [Client.Timeout].
const DefaultTimeout = 30 * time.Second

const (
	defaultPort  = "6627"
	pollInterval = 500 * time.Millisecond
)

// A Client talks to a cluster. Each of its methods finds the leading Nimbus and
// makes a connection of its own, so a Client is safe for concurrent use and has
// nothing to close.
type Client struct {
	// Seeds are tried in turn. Each is HOST:PORT, or HOST for port 6627.
	Seeds []string
	// Timeout limits each connection and each call to Nimbus.
	Timeout time.Duration
}

// Activate lets a topology's spouts emit again.
func (c *Client) Activate(ctx context.Context, name string) error {
	return c.change(ctx, activate, name)
}

// Deactivate pauses a topology's spouts. Its bolts finish what is in flight.
func (c *Client) Deactivate(ctx context.Context, name string) error {
	return c.change(ctx, deactivate, name)
}

// Kill pauses a topology's spouts, gives the tuples in flight the time drain to
// finish, and removes the topology. A negative drain means its message timeout.
// Kill returns once the name is free; ending ctx sooner does not undo it.
func (c *Client) Kill(ctx context.Context, name string, drain time.Duration) error {
	var options killOptions
	if drain >= 0 {
		options.WaitSeconds = new(int32((drain + time.Second - 1) / time.Second))
	}
	if err := c.change(ctx, killTopology, name, options); err != nil {
		return err
	}
	return c.poll(ctx, func(_ *conn, cluster *clusterSummary) (bool, error) {
		// One that is not being killed is a successor of the same name.
		dying := func(t topologySummary) bool { return t.Name == name && t.Status == statusKilled }
		return !slices.ContainsFunc(cluster.Topologies, dying), nil
	})
}

func (c *Client) change(ctx context.Context, m method, name string, args ...any) error {
	return c.withLeader(ctx, func(leader *conn, cluster *clusterSummary) error {
		t, err := cluster.find(name)
		if err != nil {
			return err
		}
		// Nimbus would answer that all is well, or with an internal error.
		if t.Status == statusKilled && m.name != killTopology.name {
			return fmt.Errorf("%w: %q is being killed", ErrNotRunning, name)
		}
		return leader.call(ctx, m, nil, append([]any{name}, args...)...)
	})
}

// poll calls check until it is done or fails, following the leader as it changes.
func (c *Client) poll(ctx context.Context, check func(*conn, *clusterSummary) (done bool, err error)) error {
	for {
		var done bool
		err := c.withLeader(ctx, func(leader *conn, cluster *clusterSummary) (err error) {
			done, err = check(leader, cluster)
			return err
		})
		if done || err != nil {
			return err
		}
		select {
		case <-time.After(pollInterval):
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

// withLeader calls use with the leader and what it says of the cluster.
func (c *Client) withLeader(ctx context.Context, use func(*conn, *clusterSummary) error) error {
	if len(c.Seeds) == 0 {
		return errors.New("no Nimbus address was given")
	}
	var failures []error
	for _, seed := range c.Seeds {
		leader, cluster, err := c.findLeader(ctx, withPort(seed))
		if err == nil {
			defer leader.close()
			return use(leader, cluster)
		}
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		failures = append(failures, err)
	}
	return errors.Join(failures...)
}

func (c *Client) findLeader(ctx context.Context, seed string) (*conn, *clusterSummary, error) {
	first, cluster, err := c.connect(ctx, seed)
	// A lone Nimbus's name for itself may be of no use from here, through a tunnel
	// or from outside a container.
	if err != nil || len(cluster.Nimbuses) == 1 && cluster.Nimbuses[0].Leads {
		return first, cluster, err
	}
	var leader nimbusSummary
	if err := first.call(ctx, getLeader, &leader); err != nil {
		first.close()
		return nil, nil, fmt.Errorf("finding the leading Nimbus: %w", err)
	}
	addr := net.JoinHostPort(leader.Host, fmt.Sprint(leader.Port))
	if addr == seed {
		return first, cluster, nil
	}
	first.close()
	second, cluster, err := c.connect(ctx, addr)
	if err != nil {
		return nil, nil, fmt.Errorf("%s names another Nimbus as the leader: %w", seed, err)
	}
	return second, cluster, nil
}

func (c *Client) connect(ctx context.Context, addr string) (*conn, *clusterSummary, error) {
	nimbus, err := dial(ctx, addr, cmp.Or(c.Timeout, DefaultTimeout))
	if err != nil {
		return nil, nil, err
	}
	var cluster clusterSummary
	if err := nimbus.call(ctx, getClusterInfo, &cluster); err != nil {
		nimbus.close()
		if errors.Is(err, errHungUp) && speaksSASL(ctx, addr, nimbus.timeout) {
			err = errSASL
		}
		return nil, nil, err
	}
	return nimbus, &cluster, nil
}

func withPort(seed string) string {
	if _, _, err := net.SplitHostPort(seed); err == nil {
		return seed
	}
	return net.JoinHostPort(strings.Trim(seed, "[]"), defaultPort)
}

func (s *clusterSummary) find(name string) (topologySummary, error) {
	var names []string
	for _, t := range s.Topologies {
		names = append(names, t.Name)
	}
	if i := slices.Index(names, name); i >= 0 {
		return s.Topologies[i], nil
	}
	return topologySummary{}, fmt.Errorf("%w: %q is not on the cluster%s", ErrNotRunning, name, text.Suggest(name, names))
}

// slots counts as free those of a topology that is gone, which Supervisors go on
// showing as used until Nimbus next tidies up.
func (s *clusterSummary) slots() (free, all int) {
	var used, assigned int
	for _, supervisor := range s.Supervisors {
		all += int(supervisor.Slots)
		used += int(supervisor.Used)
	}
	for _, t := range s.Topologies {
		assigned += int(t.Workers)
	}
	return max(all-min(used, assigned), 0), all
}
