package nimbus

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/apache/thrift/lib/go/thrift"
)

// The first bytes of what is not a Thrift frame.
const (
	saslStart = 1
	saslBad   = 3
	saslError = 4
	tlsAlert  = 21
)

var (
	errHungUp = errors.New("it hung up")
	errSASL   = fmt.Errorf("%w: the cluster demands SASL authentication, such as Kerberos, which stormhost does not speak", ErrDenied)
)

// speaksSASL asks a server that has hung up on a plain call, as a Nimbus with
// SASL does. It proposes a mechanism that no Nimbus has, and is told so in SASL.
func speaksSASL(ctx context.Context, addr string, timeout time.Duration) bool {
	const mechanism = "NONE"
	c, err := dial(ctx, addr, timeout)
	if err != nil {
		return false
	}
	defer c.close()
	defer c.limit(ctx)()
	_, _ = c.socket.Write(append([]byte{saslStart, 0, 0, 0, byte(len(mechanism))}, mechanism...)) // the read fails too
	first, err := c.in.ReadByte()
	return err == nil && errors.Is(notAFrame(first), errSASL)
}

// checkedProtocol names the servers that answer with something other than a frame.
type checkedProtocol struct {
	thrift.TProtocol
	in *bufio.Reader
}

func (p checkedProtocol) ReadMessageBegin(ctx context.Context) (string, thrift.TMessageType, int32, error) {
	first, err := p.in.Peek(1)
	if err == nil {
		err = notAFrame(first[0])
	}
	if err != nil {
		return "", 0, 0, err
	}
	return p.TProtocol.ReadMessageBegin(ctx)
}

// notAFrame judges a reply by its first byte, which for a frame under 16 MiB is 0.
func notAFrame(first byte) error {
	switch first {
	case 0:
		return nil
	case saslBad, saslError:
		return errSASL
	case tlsAlert:
		return fmt.Errorf("%w: the cluster demands TLS authentication, which stormhost does not speak", ErrDenied)
	case 'H':
		return errors.New("it answers in HTTP, as Storm's UI does; Nimbus's own port is usually " + defaultPort)
	}
	return errors.New("it does not answer in Thrift; Nimbus's port is usually " + defaultPort)
}
