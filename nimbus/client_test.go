package nimbus

import (
	"bytes"
	"context"
	"io"
	"math/rand/v2"
	"net"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stormhost/stormhost/nimbus/internal/wire"
)

func closedPort(t *testing.T) string {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	require.NoError(t, listener.Close())
	return listener.Addr().String()
}

func TestServersThatAreNoOpenNimbus(t *testing.T) {
	answering := func(reply string) string {
		return listen(t, func(socket net.Conn) {
			_, _ = io.WriteString(socket, reply)
			_, _ = io.Copy(io.Discard, socket)
		})
	}
	sasl := listen(t, func(socket net.Conn) {
		request := make([]byte, 1024)
		if _, err := socket.Read(request); err == nil && request[0] == saslStart {
			_, _ = io.WriteString(socket, "\x03\x00\x00\x00\x0bUnsupported")
		}
	})
	for name, c := range map[string]struct {
		addr string
		kind error
		want string
	}{
		"closed":   {closedPort(t), ErrUnreachable, "connection refused"},
		"hangs up": {listen(t, func(net.Conn) {}), ErrUnreachable, "it hung up"},
		"the UI":   {answering("HTTP/1.1 400 Bad Request\r\n\r\n"), ErrUnreachable, "answers in HTTP"},
		"ssh":      {answering("SSH-2.0-OpenSSH\r\n"), ErrUnreachable, "does not answer in Thrift"},
		"SASL":     {sasl, ErrDenied, "demands SASL authentication"},
		"TLS":      {answering("\x15\x03\x03\x00\x02\x02\x0a"), ErrDenied, "demands TLS authentication"},
	} {
		_, err := (&Client{Seeds: []string{c.addr}}).List(t.Context())
		require.ErrorIs(t, err, c.kind, name)
		assert.ErrorContains(t, err, c.want, name)
	}
}

func TestASilentServerMeetsADeadline(t *testing.T) {
	silent := listen(t, func(socket net.Conn) { _, _ = io.Copy(io.Discard, socket) })

	_, err := (&Client{Seeds: []string{silent}, Timeout: 200 * time.Millisecond}).List(t.Context())
	require.ErrorIs(t, err, ErrUnreachable)
	require.ErrorContains(t, err, "no answer to getClusterInfo within 200ms")

	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	_, err = (&Client{Seeds: []string{silent}, Timeout: time.Hour}).List(ctx)
	assert.ErrorIs(t, err, context.DeadlineExceeded)
}

func TestCallsGoToTheLeader(t *testing.T) {
	cluster := clusterWith("ACTIVE")
	cluster.Nimbuses = make([]nimbusSummary, 2)
	standby, leader := startFake(t, cluster), startFake(t, cluster)
	standby.reply(getLeader, wire.Fields{0: leader.summary()})

	client := &Client{Seeds: []string{closedPort(t), standby.addr}}
	require.NoError(t, client.Deactivate(t.Context(), "old"))

	calls, _ := leader.received()
	assert.Contains(t, calls, deactivate.name)
	calls, _ = standby.received()
	assert.NotContains(t, calls, deactivate.name)
}

func TestAddressesGetTheDefaultPort(t *testing.T) {
	for seed, want := range map[string]string{"a": "a:6627", "a:1": "a:1", "::1": "[::1]:6627", "[::1]": "[::1]:6627", "[::1]:2": "[::1]:2"} {
		assert.Equal(t, want, withPort(seed))
	}
}

func TestSubmitUploadsALargeJarWhole(t *testing.T) {
	noise := make([]byte, 3<<20)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	bundle := mustPack(t, pipeline(writeTree(t, map[string]string{"model.bin": string(noise)}), "cat"), Options{})
	fake := startFake(t, clusterWith("ACTIVE"))

	require.NoError(t, fake.client().Submit(t.Context(), bundle))

	var want bytes.Buffer
	require.NoError(t, bundle.WriteJar(&want))
	calls, jar := fake.received()
	assert.True(t, bytes.Equal(want.Bytes(), jar))
	assert.Equal(t, []string{finishFileUpload.name, submitTopology.name}, calls[len(calls)-2:])
}

func TestSubmitRefusesBeforeTheUpload(t *testing.T) {
	fake, topo := startFake(t, clusterWith("INACTIVE")), pipeline(t.TempDir(), "cat")

	err := fake.client().Submit(t.Context(), mustPack(t, topo, Options{Workers: 4}))
	require.ErrorIs(t, err, ErrTooFewSlots)
	require.ErrorContains(t, err, "needs 4 workers, and the cluster has 3 free of 4 slots")

	topo.Name = "old"
	require.ErrorIs(t, fake.client().Submit(t.Context(), mustPack(t, topo, Options{})), ErrNameTaken)

	calls, _ := fake.received()
	assert.NotContains(t, calls, beginFileUpload.name)
}

func TestExceptionsKeepTheirMeaning(t *testing.T) {
	fake, bundle := startFake(t, clusterWith("ACTIVE")), mustPack(t, pipeline(t.TempDir(), "cat"), Options{})
	for id, want := range map[int16]error{1: ErrNameTaken, 2: ErrInvalid, 3: ErrDenied} {
		fake.reply(submitTopology, wire.Fields{id: exception{"because"}})
		err := fake.client().Submit(t.Context(), bundle)
		require.ErrorIs(t, err, want)
		assert.ErrorContains(t, err, "because")
	}
}

func TestKillWaitsUntilTheNameIsFree(t *testing.T) {
	fake, gone := startFake(t, clusterSummary{}), clusterWith("")
	gone.Topologies = nil
	fake.reply(getClusterInfo, wire.Fields{0: clusterWith("ACTIVE")}, wire.Fields{0: clusterWith(statusKilled)}, wire.Fields{0: gone})

	require.NoError(t, fake.client().Kill(t.Context(), "old", 0))
	assert.ErrorIs(t, fake.client().Activate(t.Context(), "old"), ErrNotRunning)
}

func TestWait(t *testing.T) {
	info := func(uptime int32, traces ...string) wire.Fields {
		return wire.Fields{0: topologyInfo{
			Status:    "ACTIVE",
			Executors: []executorSummary{{"a", 6700, 60}, {"b", 6701, uptime}},
			Errors:    map[string][]errorInfo{"bolt": records(traces...)},
		}}
	}
	fake := startFake(t, clusterWith("ACTIVE"))

	fake.reply(getTopologyInfo, info(0), info(60, reported("ValueError: one bad tuple")))
	require.NoError(t, fake.client().Wait(t.Context(), "old"), "an error that the child survives")

	fake.reply(getTopologyInfo, info(60, closedTrace), info(60, closedTrace, reported("KeyError: 'late'")))
	var death *ChildError
	require.ErrorAs(t, fake.client().Wait(t.Context(), "old"), &death)
	assert.Equal(t, "KeyError: 'late'", death.Cause)

	fake.reply(getTopologyInfo, info(0))
	ctx, cancel := context.WithTimeout(t.Context(), 2*pollInterval)
	defer cancel()
	assert.ErrorContains(t, fake.client().Wait(ctx, "old"), "no sign yet from the worker at b:6701;")
}
