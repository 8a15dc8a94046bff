package runtime

import (
	"bytes"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stormhost/stormhost/multilang"
)

// The vectors were computed with Storm's own classes.
func TestHashIsStorms(t *testing.T) {
	vectors, err := os.ReadFile("testdata/fields-hash.jsonl")
	require.NoError(t, err)
	count := 0
	for line := range bytes.Lines(vectors) {
		vector, err := multilang.Parse(line)
		require.NoError(t, err)
		members := map[string]multilang.Value{}
		for name, value := range vector.Members() {
			members[name.String()] = value
		}
		var positions []int
		for i := range members["key"].Len() {
			positions = append(positions, i)
		}
		want, _ := members["hash"].Int()
		got, ok := hashKey(members["key"], positions)
		require.True(t, ok)
		assert.Equal(t, int32(want), got, "%s", members["key"])
		count++
	}
	assert.Equal(t, 62, count)
}
