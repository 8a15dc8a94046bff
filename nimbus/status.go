package nimbus

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
)

const statusKilled = "KILLED"

// settleSeconds is how long workers must have run to count as up. Storm does not
// say when a child has started, only when it has failed to.
const settleSeconds = 10

// A Cluster is what runs on a cluster.
type Cluster struct {
	Slots      int        `json:"slots"` // each holds one worker
	FreeSlots  int        `json:"free_slots"`
	Topologies []Topology `json:"topologies"` // sorted by name
}

// A Topology is one that runs on a cluster.
type Topology struct {
	Name string `json:"name"`
	ID   string `json:"id"`
	// Status is ACTIVE, INACTIVE, REBALANCING or KILLED. A topology whose workers
	// keep dying is ACTIVE too: see [Component.LastError].
	Status        string      `json:"status"`
	Workers       int         `json:"workers"` // that have been given a slot
	UptimeSeconds int         `json:"uptime_seconds"`
	Components    []Component `json:"components"` // spouts, then bolts, each sorted by id
}

// A Component is a spout or bolt on a cluster. Its counts are as its workers last
// reported them, by default once a minute, and start again when a worker does.
type Component struct {
	ID        string      `json:"id"`
	Kind      string      `json:"kind"` // "spout" or "bolt"
	Tasks     int         `json:"tasks"`
	Emitted   int64       `json:"emitted"`
	Acked     int64       `json:"acked"`
	Failed    int64       `json:"failed"`
	LastError *ChildError `json:"last_error,omitempty"`
}

// List describes the named topologies, or with no names all of them.
func (c *Client) List(ctx context.Context, names ...string) (*Cluster, error) {
	cluster := &Cluster{Topologies: []Topology{}}
	err := c.withLeader(ctx, func(leader *conn, summary *clusterSummary) error {
		for _, name := range names {
			if _, err := summary.find(name); err != nil {
				return err
			}
		}
		cluster.FreeSlots, cluster.Slots = summary.slots()
		for _, s := range summary.Topologies {
			if len(names) > 0 && !slices.Contains(names, s.Name) {
				continue
			}
			t := Topology{Name: s.Name, ID: s.ID, Status: s.Status, Workers: int(s.Workers), UptimeSeconds: int(s.Uptime)}
			var err error
			// It may have just been removed, or be someone else's.
			if t.Components, err = leader.components(ctx, s.ID); errors.Is(err, ErrNotRunning) {
				continue
			} else if err != nil && !errors.Is(err, ErrDenied) {
				return err
			}
			cluster.Topologies = append(cluster.Topologies, t)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	slices.SortFunc(cluster.Topologies, func(a, b Topology) int { return cmp.Compare(a.Name, b.Name) })
	return cluster, nil
}

func (c *conn) components(ctx context.Context, id string) ([]Component, error) {
	var page topologyPage
	if err := c.call(ctx, getTopologyPage, &page, id, ":all-time", false); err != nil {
		return nil, err
	}
	var info topologyInfo
	if err := c.call(ctx, getTopologyInfo, &info, id); err != nil {
		return nil, err
	}
	var components []Component
	add := func(kind string, stats map[string]componentStats) {
		for _, id := range slices.Sorted(maps.Keys(stats)) {
			if n := stats[id].Counts; !strings.HasPrefix(id, "__") {
				components = append(components, Component{
					ID: id, Kind: kind, Tasks: int(n.Tasks), Emitted: n.Emitted, Acked: n.Acked, Failed: n.Failed,
					LastError: lastError(id, info.Errors[id]),
				})
			}
		}
	}
	add("spout", page.Spouts)
	add("bolt", page.Bolts)
	return components, nil
}

// Wait returns once all the workers of a newly submitted topology have run for
// ten seconds. If a child dies first, the error is a [*ChildError]. The topology
// stays on the cluster either way.
//
// By default workers report once a minute, so success takes that long. A worker
// that dies without a word is started again for ever: give ctx a deadline.
func (c *Client) Wait(ctx context.Context, name string) error {
	var info topologyInfo
	var dying bool
	err := c.poll(ctx, func(leader *conn, cluster *clusterSummary) (bool, error) {
		t, err := cluster.find(name)
		if err != nil {
			return false, err
		}
		var latest topologyInfo
		if err := leader.call(ctx, getTopologyInfo, &latest, t.ID); err != nil {
			return false, err
		}
		if info = latest; info.Status == statusKilled {
			return false, fmt.Errorf("%w: %q has been killed", ErrNotRunning, name)
		}
		// The first record of a death may not be the one with its cause, so look once more.
		death := firstDeath(info.Errors)
		if death != nil && dying {
			return false, death
		}
		dying = death != nil
		return !dying && len(info.Executors) > 0 && len(info.late()) == 0, nil
	})
	switch {
	case err == nil || ctx.Err() == nil || info.Status == "":
		return err
	case len(info.Executors) == 0:
		return fmt.Errorf("%w: %s", err, cmp.Or(info.Scheduler, "Nimbus has given it no workers"))
	}
	return fmt.Errorf("%w: no sign yet from the worker at %s; see its worker.log", err, strings.Join(info.late(), ", "))
}

// late returns the addresses of the workers that are not up.
func (info *topologyInfo) late() []string {
	workers := map[string]bool{}
	for _, e := range info.Executors {
		if e.Uptime < settleSeconds {
			workers[fmt.Sprintf("%s:%d", e.Host, e.Port)] = true
		}
	}
	return slices.Sorted(maps.Keys(workers))
}
