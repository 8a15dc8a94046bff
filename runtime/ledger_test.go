package runtime

import (
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/stormhost/stormhost/topology"
)

func TestLedgerBehavesLikeAMapAndStaysSmall(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var l ledger
	model, source := map[int64]string{}, new(topology.Source)
	var recent []int64
	for i := range 50_000 {
		n := l.add(delivery{source: source, values: strconv.AppendInt(nil, int64(i), 10)})
		if model[n] = strconv.Itoa(i); random.IntN(500) > 0 { // The others stay open for good.
			recent = append(recent, n)
		}
		if len(recent) > 40 {
			at := random.IntN(len(recent))
			n = recent[at]
			recent = slices.Delete(recent, at, at+1)
			require.Equal(t, model[n], string(l.remove(n, l.find(n)).values))
			require.Nil(t, l.find(n))
			delete(model, n)
		}
	}
	var open []int64
	for n, d := range l.through(l.last) {
		require.Equal(t, model[n], string(d.values))
		open = append(open, n)
	}
	require.Equal(t, slices.Sorted(maps.Keys(model)), open)
	require.Equal(t, len(model), l.open)
	require.LessOrEqual(t, len(l.ring), 1024)
}
