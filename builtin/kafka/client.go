package kafka

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
)

// connectLimit is how long the first answer from a broker may take. Once there
// has been one, outages of any length are waited out.
const connectLimit = 15 * time.Second

// A connection is the options that the spout and the bolt share.
type connection struct {
	brokers  List
	clientID string
	tls      *TLS
	sasl     *SASL
	dir      string
}

// options checks c, and reads the files that it names.
func (c connection) options() ([]kgo.Opt, error) {
	brokers := c.brokers.names()
	if len(brokers) == 0 {
		return nil, errors.New("brokers is missing: give HOST:PORT")
	}
	for i, broker := range brokers {
		if strings.Contains(broker, "@") { // It is not shown, since a password may come before that.
			return nil, errors.New("brokers must be HOST:PORT; a user and password go under sasl")
		}
		if _, address, found := strings.Cut(broker, "://"); found {
			if !strings.EqualFold(broker, "PLAINTEXT://"+address) {
				return nil, fmt.Errorf("brokers must be HOST:PORT, not %q; the keys tls and sasl choose the protocol", broker)
			}
			brokers[i] = address
		}
	}
	opts := []kgo.Opt{
		kgo.SeedBrokers(brokers...),
		kgo.ClientID(cmp.Or(c.clientID, "stormhost")),
		kgo.DisableClientMetrics(),
		kgo.MetadataMinAge(time.Second), // A new leader is found sooner.
	}
	if c.tls != nil {
		config, err := c.tls.config(c.dir)
		if err != nil {
			return nil, fmt.Errorf("tls: %w", err)
		}
		opts = append(opts, kgo.DialTLSConfig(config))
	}
	if c.sasl != nil {
		mechanism, err := c.sasl.mechanism(c.dir)
		if err != nil {
			return nil, fmt.Errorf("sasl: %w", err)
		}
		opts = append(opts, kgo.SASL(mechanism))
	}
	return opts, kgo.ValidateOpts(opts...)
}

// dial returns a client that has reached a broker, and works until ctx ends.
func (c connection) dial(ctx context.Context, log *slog.Logger, more ...kgo.Opt) (*kgo.Client, error) {
	opts, err := c.options()
	if err != nil {
		return nil, err
	}
	watch := &outages{log: log}
	client, err := kgo.NewClient(append(append(opts, more...), kgo.WithContext(ctx), kgo.WithHooks(watch))...)
	if err != nil {
		return nil, err
	}
	limited, cancel := context.WithTimeout(ctx, connectLimit)
	defer cancel()
	if err := client.Ping(limited); err != nil {
		client.CloseAllowingRebalance()
		return nil, fmt.Errorf("cannot connect to Kafka at %s: %w%s", strings.Join(c.brokers.names(), ", "), err, c.hint(err))
	}
	watch.start()
	return client, nil
}

func (c connection) hint(err error) string {
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		return fmt.Sprintf("; there was no answer in %s: check the address, and whether it uses TLS", connectLimit)
	case !errors.Is(err, io.EOF):
		return ""
	case c.sasl != nil:
		return "; the broker hung up: check the user, the password, the mechanism, and whether it uses TLS"
	default:
		return "; the broker hung up: check whether it uses TLS or SASL"
	}
}

// denied reports whether err is a refusal that only an operator can lift.
func denied(err error) bool {
	var refusal *kerr.Error
	errors.As(err, &refusal)
	switch refusal {
	case kerr.SaslAuthenticationFailed, kerr.TopicAuthorizationFailed, kerr.GroupAuthorizationFailed,
		kerr.ClusterAuthorizationFailed, kerr.InvalidTopicException, kerr.InvalidGroupID,
		kerr.InvalidSessionTimeout, kerr.InconsistentGroupProtocol:
		return true
	}
	return false
}

// outages logs once when a broker cannot be reached, and once when it is back.
type outages struct {
	log  *slog.Logger
	mu   sync.Mutex
	down map[string]bool // by address; nil until start
}

func (o *outages) start() {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.down = map[string]bool{}
}

// OnBrokerConnect implements [kgo.HookBrokerConnect].
func (o *outages) OnBrokerConnect(broker kgo.BrokerMetadata, _ time.Duration, _ net.Conn, err error) {
	address := net.JoinHostPort(broker.Host, strconv.Itoa(int(broker.Port)))
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.down == nil || o.down[address] == (err != nil) || errors.Is(err, context.Canceled) || errors.Is(err, kgo.ErrClientClosed) {
		return
	}
	if o.down[address] = err != nil; err != nil {
		o.log.Warn("cannot reach a Kafka broker; trying until it is back", "broker", address, "cause", err.Error())
	} else {
		o.log.Info("the Kafka broker is back", "broker", address)
	}
}
