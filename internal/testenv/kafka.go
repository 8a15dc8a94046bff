package testenv

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"
)

const (
	kafkaVersion    = "4.4.0"
	kafkaStartLimit = 2 * time.Minute
)

// KafkaJars is [InstallKafkaJars] for tests.
func KafkaJars(t testing.TB) string {
	t.Helper()
	needJVM(t)
	return must(t, InstallKafkaJars)
}

// InstallKafkaJars returns a folder with the jars of a Kafka broker.
func InstallKafkaJars() (string, error) {
	// Without a binding for its logger the broker says nothing at all.
	return installJars("kafka", []string{"org.apache.kafka:kafka_2.13:" + kafkaVersion, "org.slf4j:slf4j-simple:1.7.36"})
}

// Kafka is a real broker on loopback. Its methods are not safe for concurrent use.
type Kafka struct {
	// Addr is the broker's host and port, which a restart keeps.
	Addr string

	dir, jars string
	process   *Process
}

// StartKafka starts a broker that runs until the test ends. The properties,
// written as "key=value", add to or replace those of the broker.
func StartKafka(t testing.TB, properties ...string) *Kafka {
	t.Helper()
	needJVM(t)
	broker, err := NewKafka(t.TempDir(), properties...)
	check(t, err)
	t.Cleanup(broker.Kill)
	check(t, broker.Start())
	return broker
}

// NewKafka prepares a broker on free ports, with its data in dir, but does not start it.
func NewKafka(dir string, properties ...string) (*Kafka, error) {
	jars, err := InstallKafkaJars()
	if err != nil {
		return nil, err
	}
	addrs, err := freeAddrs(2)
	if err != nil {
		return nil, err
	}
	k := &Kafka{Addr: addrs[0], dir: dir, jars: jars}
	config := fmt.Sprintf(kafkaProperties, addrs[0], addrs[1]) + strings.Join(properties, "\n")
	if err := os.WriteFile(filepath.Join(dir, "server.properties"), []byte(config), 0o644); err != nil {
		return nil, err
	}
	return k, run(dir, k.java("kafka.tools.StorageTool", "format", "-t", "AAAAAAAAQACAAAAAAAAAAQ", "-c", "server.properties")...)
}

const kafkaProperties = `process.roles=broker,controller
node.id=1
listeners=PLAINTEXT://%[1]s,CONTROLLER://%[2]s
controller.quorum.voters=1@%[2]s
controller.listener.names=CONTROLLER
log.dirs=data
offsets.topic.replication.factor=1
offsets.topic.num.partitions=1
transaction.state.log.replication.factor=1
transaction.state.log.min.isr=1
transaction.state.log.num.partitions=1
group.initial.rebalance.delay.ms=0
`

func (k *Kafka) java(args ...string) []string {
	return slices.Concat([]string{"java", "-cp", k.jars + "/*"}, quickJVM, args)
}

// Start starts the broker, with the data that it last had, and returns once it serves requests.
func (k *Kafka) Start() error {
	argv := k.java("kafka.Kafka", "server.properties")
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Dir = k.dir
	process, err := Start(cmd)
	if err != nil {
		return err
	}
	k.process = process
	poll, limit := time.Tick(50*time.Millisecond), time.After(kafkaStartLimit)
	for !strings.Contains(process.Log(), "Kafka Server started") {
		select {
		case <-poll:
		case <-limit:
			process.Kill()
		case <-process.Done():
			return fmt.Errorf("the Kafka broker did not start (%s):\n%s", cmd.ProcessState, process.Log())
		}
	}
	return nil
}

// Stop shuts the broker down cleanly, if it runs, and waits for it.
func (k *Kafka) Stop() {
	if k.process != nil {
		_ = k.process.cmd.Process.Signal(syscall.SIGTERM) // fails only if it has exited
		<-k.process.Done()
	}
}

// Kill is [Kafka.Stop] with SIGKILL.
func (k *Kafka) Kill() {
	if k.process != nil {
		k.process.Kill()
	}
}

// Restart is [Kafka.Stop] and then [Kafka.Start].
func (k *Kafka) Restart() error {
	k.Stop()
	return k.Start()
}

// freeAddrs returns n different loopback addresses that nobody listens on.
func freeAddrs(n int) ([]string, error) {
	addrs := make([]string, n)
	for i := range addrs {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			return nil, err
		}
		defer func() { _ = listener.Close() }()
		addrs[i] = listener.Addr().String()
	}
	return addrs, nil
}
