package nimbus

import (
	"net"
	"sync"
	"testing"

	"github.com/apache/thrift/lib/go/thrift"
	"github.com/stretchr/testify/require"

	"github.com/stormhost/stormhost/nimbus/internal/wire"
)

// listen serves each connection to a loopback port, and returns its address.
func listen(t *testing.T, serve func(net.Conn)) string {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	go func() {
		for {
			socket, err := listener.Accept()
			if err != nil {
				return
			}
			go func() {
				defer socket.Close()
				serve(socket)
			}()
		}
	}()
	return listener.Addr().String()
}

// A fakeNimbus gives prepared replies, for what a healthy one-node cluster cannot show.
type fakeNimbus struct {
	addr string

	mu      sync.Mutex
	replies map[string][]wire.Fields // by method; the last one repeats
	calls   []string
	jar     []byte
}

func startFake(t *testing.T, cluster clusterSummary) *fakeNimbus {
	t.Helper()
	f := &fakeNimbus{replies: map[string][]wire.Fields{}}
	f.reply(getClusterInfo, wire.Fields{0: cluster})
	f.addr = listen(t, func(socket net.Conn) {
		// Like Nimbus, it takes no frame over 1 MiB.
		conf := &thrift.TConfiguration{MaxFrameSize: 1 << 20}
		p := thrift.NewTBinaryProtocolConf(thrift.NewTFramedTransportConf(thrift.NewStreamTransportRW(socket), conf), conf)
		for ctx := t.Context(); ; {
			name, _, sequence, err := p.ReadMessageBegin(ctx)
			var chunk []byte
			args := wire.Fields{}
			if name == uploadChunk.name {
				args[2] = &chunk
			}
			if err != nil || args.Read(ctx, p) != nil {
				return
			}
			_ = p.WriteMessageBegin(ctx, name, thrift.REPLY, sequence)
			_ = f.answer(name, chunk).Write(ctx, p)
			_ = p.Flush(ctx)
		}
	})
	return f
}

func (f *fakeNimbus) reply(m method, replies ...wire.Fields) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.replies[m.name] = replies
}

func (f *fakeNimbus) answer(name string, chunk []byte) wire.Fields {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.calls, f.jar = append(f.calls, name), append(f.jar, chunk...)
	replies := f.replies[name]
	if len(replies) == 0 {
		return nil
	}
	f.replies[name] = replies[min(1, len(replies)-1):]
	return replies[0]
}

func (f *fakeNimbus) received() (calls []string, jar []byte) {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.calls, f.jar
}

func (f *fakeNimbus) client() *Client { return &Client{Seeds: []string{f.addr}} }

func (f *fakeNimbus) summary() nimbusSummary {
	addr, _ := net.ResolveTCPAddr("tcp", f.addr)
	return nimbusSummary{Host: addr.IP.String(), Port: int32(addr.Port)}
}

// clusterWith has one Nimbus, 3 free slots of 4, and a topology "old".
func clusterWith(status string) clusterSummary {
	return clusterSummary{
		Supervisors: []supervisorSummary{{Slots: 4, Used: 1}},
		Nimbuses:    []nimbusSummary{{Host: "127.0.0.1", Port: 1, Leads: true}},
		Topologies:  []topologySummary{{ID: "old-1-1", Name: "old", Workers: 1, Status: status}},
	}
}
