package kafka

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kgo"
)

func TestTheLedgerCommitsUpToTheOldestOpenRecord(t *testing.T) {
	random, only := rand.New(rand.NewPCG(1, 2)), map[string][]int32{"t": {0}}
	var l ledger
	var p *partition
	var open, stale []*receipt
	var next int64
	for step := range 5000 {
		switch choice := random.IntN(100); {
		case step == 0 || choice == 0: // The partition leaves, and comes back.
			l.drop(only)
			require.Nil(t, l.take(p, &kgo.Record{}))
			l.assign(only)
			next = random.Int64N(next + 1)
			p = l.update("t", 0, func(p *partition) { p.next.Offset = next })
			open, stale = nil, append(stale, open...)
		case choice < 45:
			next += random.Int64N(3) // Compaction leaves gaps.
			open = append(open, l.take(p, &kgo.Record{Offset: next}))
			next++
		case choice < 55 && len(stale) > 0:
			l.finish(stale[random.IntN(len(stale))])
		case len(open) > 0:
			i := random.IntN(len(open))
			l.finish(open[i])
			open = slices.Delete(open, i, i+1)
		}
		want := next
		if len(open) > 0 {
			want = open[0].at.Offset
		}
		require.Equal(t, want, l.uncommitted()["t"][0].Offset)
	}
}
