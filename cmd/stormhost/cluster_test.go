package main

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stormhost/stormhost/flux"
	"github.com/stormhost/stormhost/nimbus"
	"github.com/stormhost/stormhost/shell"
	"github.com/stormhost/stormhost/topology"
)

func TestListShowsAChildsTextAsText(t *testing.T) {
	const controls = "\x1b\x7f\u009b\u202e"
	failure := &nimbus.ChildError{Died: true, Cause: "bad" + controls, Detail: "trace\n" + controls, Time: time.Now().UTC().Truncate(time.Second)}
	cluster := &nimbus.Cluster{Topologies: []nimbus.Topology{{
		Name: controls, Components: []nimbus.Component{{ID: controls, LastError: failure}},
	}}}

	var table, object strings.Builder
	require.NoError(t, printCluster(&table, cluster, true))
	require.NoError(t, printClusterJSON(&object, cluster))

	assert.False(t, strings.ContainsAny(table.String()+object.String(), controls))
	assert.Regexp(t, `(?s)died \ds ago: bad.*\n  trace\n`, table.String())
	var read nimbus.Cluster
	require.NoError(t, json.Unmarshal([]byte(object.String()), &read))
	assert.Equal(t, *cluster, read)
}

func TestAStreamparseEnvChoosesWorkersAndVirtualenv(t *testing.T) {
	adapt := func(env flux.Streamparse) (*topology.Topology, error) {
		topo := topology.New("words")
		topo.Spout("python", shell.Command("streamparse_run", "-s json m.C"))
		topo.Bolt("perl", shell.Command("perl", "b.pl"))
		return topo, adaptStreamparse(topo, &env)
	}
	program := func(topo *topology.Topology, id string) string { return topo.Node(id).Component.(*shell.Cmd).Args[0] }

	topo, err := adapt(flux.Streamparse{Workers: []string{"a", "b"}, UseVirtualenv: true, VirtualenvRoot: "/envs/", VirtualenvName: "own"})
	require.NoError(t, err)
	assert.Equal(t, 2, topo.Config[topology.KeyWorkers])
	assert.Equal(t, "/envs/own/bin/streamparse_run", program(topo, "python"))
	assert.Equal(t, "perl", program(topo, "perl"))

	topo, err = adapt(flux.Streamparse{VirtualenvRoot: "/envs"})
	require.NoError(t, err)
	assert.Equal(t, "streamparse_run", program(topo, "python"))

	_, err = adapt(flux.Streamparse{UseVirtualenv: true})
	assert.ErrorContains(t, err, `no "virtualenv_root"`)
}
