package flux_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/stormhost/stormhost/builtin/kafka"
	"github.com/stormhost/stormhost/flux"
	"github.com/stormhost/stormhost/internal/yamlfile"
	"github.com/stormhost/stormhost/topology"
)

var seeds = []string{wrappers, kafkaClasses, `
spouts: [{id: a, builtin: lines, with: {path: x}}]
bolts: [{id: b, command: [sh, -c, x], dir: d, env: {A: b}, outputs: {s: [f]}, heartbeats: auto}, {id: c, builtin: count}]
streams: [{from: a, to: b}, {from: b, to: c, grouping: {type: FIELDS, args: [f], streamId: s}}]
`}

// loadAnything requires either a whole topology or mistakes with their places.
func loadAnything(t *testing.T, path, source string) {
	require.NoError(t, os.WriteFile(path, []byte(source), 0o600))
	project, err := flux.Load(t.Context(), path, flux.Options{Lookup: flux.LookupNothing, Kinds: kafka.Kinds()})
	if err != nil {
		require.True(t, strings.HasPrefix(err.Error(), path+":"), "%v\n%s", err, source)
		return
	}
	require.NoError(t, project.Topology.Validate())
	for _, n := range project.Topology.Nodes {
		require.NotEqual(t, struct{ topology.Component }{}, n.Component, "%s runs nothing in %s", n.ID, source)
	}
}

func TestAnyValueMayBeOfTheWrongKind(t *testing.T) {
	path := filepath.Join(t.TempDir(), "f.yaml")
	for _, seed := range seeds {
		root, err := yamlfile.Parse("", seed, yamlfile.Options{})
		require.NoError(t, err)
		var spoil func(parent *yamlfile.Node)
		spoil = func(parent *yamlfile.Node) {
			for i, right := range parent.Items {
				for _, wrong := range []any{nil, "", []any{nil}, map[string]any{"ref": nil}} {
					parent.Items[i] = yamlfile.NewNode(right.Pos, wrong)
					source, err := json.Marshal(root.Value())
					require.NoError(t, err)
					loadAnything(t, path, string(source))
				}
				parent.Items[i] = right
				spoil(right)
			}
		}
		spoil(root)
	}
}

func FuzzLoad(f *testing.F) {
	for _, seed := range seeds {
		f.Add(seed)
	}
	path := filepath.Join(f.TempDir(), "f.yaml")
	f.Fuzz(func(t *testing.T, source string) {
		if !strings.Contains(source, "includes") { // which could name any file
			loadAnything(t, path, source)
		}
	})
}
