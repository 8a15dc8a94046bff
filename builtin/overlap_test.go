package builtin_test

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stormhost/stormhost/builtin"
	"github.com/stormhost/stormhost/topology"
)

func TestReaderOf(t *testing.T) {
	t.Chdir(t.TempDir())
	require.NoError(t, os.MkdirAll("p/in/sub", 0o700))
	require.NoError(t, os.WriteFile("p/in/a.txt", nil, 0o600))
	require.NoError(t, os.Symlink("p/in", "link"))
	require.NoError(t, os.Link("p/in/a.txt", "hard"))
	for _, c := range []struct {
		spout        builtin.Options
		read, unread []string
	}{
		{&builtin.Lines{Path: "in/a.txt"}, []string{"p/in/a.txt", "link/a.txt", "hard"}, []string{"in/a.txt", "p/in/b.txt"}},
		{&builtin.Lines{Path: "in/new", Follow: true}, []string{"link/new"}, []string{"p/in/a.txt"}},
		{&builtin.Lines{Path: "in/*.txt"}, []string{"p/in/a.txt", "link/new.txt"}, []string{"p/in/.b.txt", "p/in/sub/b.txt", "p/in/b.json"}},
		{&builtin.Lines{Path: os.DevNull}, nil, []string{os.DevNull}},
		{&builtin.Dir{Path: "in"}, []string{"p/in/sub/b", "link/b"}, []string{"p/b", "p/in/.out/b", "p/in/b.done.1"}},
		{&builtin.Dir{Path: "in", Pattern: "*.txt"}, []string{"p/in/b.txt"}, []string{"p/in/b.json"}},
	} {
		require.NoError(t, c.spout.Prepare("p"))
		topo := topology.New("t")
		topo.Spout("s", c.spout)
		for _, path := range c.read {
			assert.NotNil(t, builtin.ReaderOf(topo, path), "%+v reads %s", c.spout, path)
		}
		for _, path := range c.unread {
			assert.Nil(t, builtin.ReaderOf(topo, path), "%+v does not read %s", c.spout, path)
		}
	}
}
