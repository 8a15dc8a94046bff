package nimbus

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"syscall"
	"time"

	"github.com/apache/thrift/lib/go/thrift"

	"github.com/stormhost/stormhost/nimbus/internal/wire"
)

// A conn is a connection to one Nimbus. It belongs to one goroutine.
type conn struct {
	addr    string
	timeout time.Duration
	socket  net.Conn
	in      *bufio.Reader
	client  *thrift.TStandardClient
}

func dial(ctx context.Context, addr string, timeout time.Duration) (*conn, error) {
	socket, err := (&net.Dialer{Timeout: timeout}).DialContext(ctx, "tcp", addr)
	if op := new(net.OpError); errors.As(err, &op) {
		err = op.Err // without the address again
	}
	if err != nil {
		return nil, fmt.Errorf("%w at %s: %w", ErrUnreachable, addr, err)
	}
	c := &conn{addr: addr, timeout: timeout, socket: socket, in: bufio.NewReader(socket)}
	conf := &thrift.TConfiguration{TBinaryStrictRead: new(true), TBinaryStrictWrite: new(true)}
	transport := thrift.NewTFramedTransportConf(thrift.NewStreamTransport(c.in, socket), conf)
	protocol := thrift.NewTBinaryProtocolConf(transport, conf)
	c.client = thrift.NewTStandardClient(checkedProtocol{protocol, c.in}, protocol)
	return c, nil
}

func (c *conn) close() { _ = c.socket.Close() }

// limit bounds the next exchange by the timeout and, until stop, by ctx.
func (c *conn) limit(ctx context.Context) (stop func() bool) {
	_ = c.socket.SetDeadline(time.Now().Add(c.timeout)) // if it fails, so does the exchange
	return context.AfterFunc(ctx, c.close)
}

// A method is one of Nimbus's calls. An exception is known only by its place in
// the reply, so throws says what each place means.
type method struct {
	name   string
	throws []error
}

var (
	onCluster  = []error{ErrDenied}
	onTopology = []error{ErrNotRunning, ErrDenied}

	getLeader        = method{"getLeader", onCluster}
	getClusterInfo   = method{"getClusterInfo", onCluster}
	beginFileUpload  = method{"beginFileUpload", onCluster}
	uploadChunk      = method{"uploadChunk", onCluster}
	finishFileUpload = method{"finishFileUpload", onCluster}
	submitTopology   = method{"submitTopology", []error{ErrNameTaken, ErrInvalid, ErrDenied}}
	getTopologyInfo  = method{"getTopologyInfo", onTopology}
	getTopologyPage  = method{"getTopologyPageInfo", onTopology}
	activate         = method{"activate", onTopology}
	deactivate       = method{"deactivate", onTopology}
	killTopology     = method{"killTopologyWithOpts", onTopology}
)

// call makes one call within the timeout. Its result is a pointer, or nil.
func (c *conn) call(ctx context.Context, m method, result any, args ...any) error {
	request, reply := wire.Fields{}, wire.Fields{0: result}
	for i, arg := range args {
		request[int16(i+1)] = arg
	}
	thrown := make([]*exception, len(m.throws))
	for i := range thrown {
		reply[int16(i+1)] = &thrown[i]
	}

	defer c.limit(ctx)()
	// Thrift would retry a read that timed out for as long as its context lasts.
	if _, err := c.client.Call(context.WithoutCancel(ctx), m.name, request, reply); err != nil {
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		return c.explain(m, err)
	}
	for i, e := range thrown {
		if e != nil {
			return fmt.Errorf("%w: %s", m.throws[i], e.Message)
		}
	}
	return nil
}

func (c *conn) explain(m method, err error) error {
	var failure thrift.TApplicationException
	switch {
	case errors.Is(err, ErrDenied):
		return err
	case errors.Is(err, os.ErrDeadlineExceeded):
		return fmt.Errorf("%w at %s: no answer to %s within %s", ErrUnreachable, c.addr, m.name, c.timeout)
	case errors.Is(err, io.EOF), errors.Is(err, syscall.ECONNRESET), errors.Is(err, syscall.EPIPE):
		return fmt.Errorf("%w at %s: %w on %s", ErrUnreachable, c.addr, errHungUp, m.name)
	case errors.As(err, &failure):
		return fmt.Errorf("%s failed on %s: %w; the cause is in Nimbus's log", m.name, c.addr, err)
	}
	return fmt.Errorf("%w at %s: %w", ErrUnreachable, c.addr, err)
}
