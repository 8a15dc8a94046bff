package main

import (
	"bytes"
	"encoding/gob"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stormhost/stormhost/builtin"
	"github.com/stormhost/stormhost/builtin/kafka"
	"github.com/stormhost/stormhost/flux"
	"github.com/stormhost/stormhost/nimbus"
	"github.com/stormhost/stormhost/topology"
)

// shipSpout returns the program for a builtin, and the options that it will read.
func shipSpout(t *testing.T, dir string, options builtin.Options) (*nimbus.Program, builtin.Options) {
	t.Helper()
	topo := topology.New("test")
	topo.Spout("spout", options)
	shipper := builtinShipper{project: &flux.Project{Topology: topo, Dir: dir}, platform: ownPlatform}
	program, err := shipper.program(topo.Nodes[0])
	require.NoError(t, err)
	kind, _ := kindOf(options)
	arrived := kind.New()
	require.NoError(t, gob.NewDecoder(bytes.NewReader(program.Data[optionsFile])).Decode(arrived))
	return program, arrived
}

func TestEveryBuiltinsOptionsCanTravel(t *testing.T) {
	for _, kind := range append(builtin.Kinds(), kafka.Kinds()...) {
		data, err := encodeOptions(kind.New())
		require.NoError(t, err, kind.Name)
		assert.NoError(t, gob.NewDecoder(bytes.NewReader(data)).Decode(kind.New()), kind.Name)
	}
}

func TestKafkaOptionsArriveWhole(t *testing.T) {
	sent := func() *kafka.Spout {
		return &kafka.Spout{
			Brokers: kafka.List{"a:1", "b:2"}, Topic: kafka.List{"t"}, SessionTimeout: time.Minute,
			TLS:  &kafka.TLS{}, // empty, but on
			SASL: &kafka.SASL{Mechanism: "PLAIN", User: "u", Password: "s3cret"},
		}
	}
	program, arrived := shipSpout(t, t.TempDir(), sent())
	assert.Equal(t, sent(), arrived)
	assert.NotContains(t, fmt.Sprint(program.Args), "s3cret")
}

func TestOnlyRelativeCredentialsAreShipped(t *testing.T) {
	program, arrived := shipSpout(t, "/project", &kafka.Spout{
		TLS: &kafka.TLS{CAFile: "../certs/ca.pem"}, SASL: &kafka.SASL{PasswordFile: "/etc/kafka/password"},
	})
	spout := arrived.(*kafka.Spout)
	assert.Equal(t, map[string]string{spout.TLS.CAFile: "/certs/ca.pem"}, program.Files)
	assert.Equal(t, "/etc/kafka/password", spout.SASL.PasswordFile)
}

func TestOnlyAKeyInTheJarIsCalledASecret(t *testing.T) {
	for tls, want := range map[kafka.TLS]bool{
		{CertFile: "both.pem"}:                          true,
		{CertFile: "/etc/cert.pem", KeyFile: "key.pem"}: true,
		{CertFile: "cert.pem", KeyFile: "/etc/key.pem"}: false,
	} {
		shipper := builtinShipper{project: &flux.Project{Dir: "/project"}}
		require.NoError(t, shipper.shipCredentials(&topology.Node{Component: &kafka.Bolt{TLS: new(tls)}}, map[string]string{}))
		assert.Equal(t, want, strings.Contains(fmt.Sprint(shipper.notes), "has a secret"), "%+v", tls)
	}
}

func TestLinesBringsItsFiles(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, os.Mkdir(filepath.Join(dir, "in"), 0o755))
	for _, name := range []string{"in/a.txt", "in/[b].txt", "in/c.csv"} {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), nil, 0o644))
	}
	for path, count := range map[string]int{"**/*.txt": 2, "in/[b].txt": 1, dir + "/in/a.txt": 1} {
		program, arrived := shipSpout(t, dir, &builtin.Lines{Path: path})
		assert.Len(t, program.Files, count, path)

		node := t.TempDir()
		for name := range program.Files {
			require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(node, name)), 0o755))
			require.NoError(t, os.WriteFile(filepath.Join(node, name), nil, 0o644))
		}
		assert.NoError(t, arrived.Prepare(node), path)
	}
}
