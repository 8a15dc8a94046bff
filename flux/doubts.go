package flux

import (
	"maps"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/stormhost/stormhost/builtin"
	"github.com/stormhost/stormhost/topology"
)

// refuseFeedback finds each print that writes to a file that a spout reads.
func (l *loader) refuseFeedback() {
	for _, n := range l.topology.Nodes {
		bolt, ok := n.Component.(*builtin.Print)
		if !ok || bolt.File() == "" {
			continue
		}
		if spout := builtin.ReaderOf(l.topology, bolt.File()); spout != nil {
			l.mistakes.Add(l.built[n].Node.At("with", "path"),
				"spout %q reads %s, so the results would come back as input; write them elsewhere", spout.ID, bolt.Path)
		}
	}
}

// warnOfMissingTicks names each bolt that would hold its tuples for ever.
func (l *loader) warnOfMissingTicks() {
	for _, id := range l.batching {
		n := l.topology.Node(id)
		if n.Config.Int(topology.KeyTickPeriod, l.topology.Config.Int(topology.KeyTickPeriod, 0)) == 0 {
			l.warnings.Add(l.built[n].Node, "%q is a BatchingBolt and gets no ticks, so it will never process a batch; set %s in its config",
				id, topology.KeyTickPeriod)
		}
	}
}

// hostKeys are settings that change a run, and that no other key of Storm's resembles.
var hostKeys = []string{
	topology.KeyDebug, topology.KeyMessageTimeout, topology.KeyEnableTimeouts, topology.KeySubprocessTimeout,
	topology.KeyStartTimeout, topology.KeyAckers, topology.KeyMaxSpoutPending, topology.KeyTickPeriod,
	topology.KeyMaxParallelism, topology.KeyEnvironment,
}

// warnOfNearKeys only warns, since any key may be meant for a child.
func (l *loader) warnOfNearKeys() {
	check := func(config topology.Config, of *topology.Node) {
		for _, key := range slices.Sorted(maps.Keys(config)) {
			if meant := nearKey(key); meant != "" {
				at := l.place(topology.Mistake{Node: of, Part: topology.PartConfig, Key: key}, false)
				l.warnings.Add(at, "stormhost only passes %q on to the children; did you mean %q?", key, meant)
			}
		}
	}
	check(l.topology.Config, nil)
	for _, n := range l.topology.Nodes {
		check(n.Config, n)
	}
}

// nearKey returns the one of hostKeys that key seems a misspelling of, or "".
func nearKey(key string) string {
	const slips = 2
	if slices.Contains(hostKeys, key) {
		return ""
	}
	key = strings.ReplaceAll(strings.ReplaceAll(strings.ToLower(key), "_", "."), "-", ".")
	for _, known := range hostKeys {
		if len(key) <= len(known)+slips && levenshtein.ComputeDistance(key, known) <= slips {
			return known
		}
	}
	return ""
}
