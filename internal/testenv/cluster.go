package testenv

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

// ClusterSlots is how many workers a [Cluster] can run at once.
const ClusterSlots = 6

const daemonStartLimit = 3 * time.Minute

// A Cluster is a real Apache Storm on one node: ZooKeeper, Nimbus and a Supervisor.
type Cluster struct {
	// Addr is Nimbus's host and port.
	Addr string

	home string
}

// StartCluster starts a cluster that runs until the test ends. The settings are
// more lines for its storm.yaml. The daemons listen on fixed ports of every
// interface, so the test must be [Isolated], which also ends the workers.
func StartCluster(t testing.TB, settings ...string) *Cluster {
	t.Helper()
	if os.Getenv(isolatedVar) == "" {
		t.Fatal("a Storm cluster needs a network namespace: call Isolated first")
	}
	// Not t.TempDir: workers outlive the test by a moment, and write as it is removed.
	home, err := os.MkdirTemp("", "storm") //nolint:usetesting // See above.
	check(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(home) })
	c := &Cluster{Addr: "localhost:6627", home: home}
	check(t, c.layOut(StormJars(t), settings))

	c.daemon(t, "-Dzookeeper.admin.enableServer=false",
		"org.apache.storm.shade.org.apache.zookeeper.server.ZooKeeperServerMain", "2181", filepath.Join(home, "zk"),
	)("binding to port")
	nimbusSays := c.daemon(t, "org.apache.storm.daemon.nimbus.Nimbus")
	supervisorSays := c.daemon(t, "org.apache.storm.daemon.supervisor.Supervisor")
	nimbusSays("gained leadership")
	supervisorSays("Found leader nimbus")
	return c
}

func (c *Cluster) layOut(jars string, settings []string) error {
	var ports []string
	for i := range ClusterSlots {
		ports = append(ports, fmt.Sprint(6700+i))
	}
	config := fmt.Sprintf(stormYAML, c.home, strings.Join(ports, ", "), strings.Join(quickJVM, " "))
	const pattern = `<PatternLayout pattern="%d{HH:mm:ss} %p %c{1} %m%n"/>`
	workerLog := `<File name="out" fileName="${sys:workers.artifacts}/${sys:storm.id}/${sys:worker.port}/worker.log">` + pattern + `</File>`
	for name, content := range map[string]string{
		"conf/storm.yaml":    config + strings.Join(settings, "\n"),
		"log4j2/cluster.xml": fmt.Sprintf(log4jXML, `<Console name="out">`+pattern+`</Console>`),
		"log4j2/worker.xml":  fmt.Sprintf(log4jXML, workerLog),
	} {
		path := filepath.Join(c.home, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			return err
		}
		if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
			return err
		}
	}
	return os.Symlink(jars, filepath.Join(c.home, "lib-worker"))
}

// The frequencies shorten the wait for a submission, a change of status and counts.
const stormYAML = `storm.local.dir: %s/data
storm.local.hostname: localhost
supervisor.slots.ports: [%s]
worker.childopts: "%s"
nimbus.monitor.freq.secs: 1
supervisor.monitor.frequency.secs: 1
task.refresh.poll.secs: 1
executor.metrics.frequency.secs: 1
`

const log4jXML = `<Configuration>
<Appenders>%s</Appenders>
<Loggers><Root level="info"><AppenderRef ref="out"/></Root></Loggers>
</Configuration>
`

// daemon starts a JVM, and returns a function that waits for a phrase in its log.
func (c *Cluster) daemon(t testing.TB, args ...string) (await func(phrase string)) {
	t.Helper()
	cmd := exec.Command("java", slices.Concat(quickJVM, []string{
		"-cp", c.home + "/lib-worker/*:" + c.home + "/conf",
		"-Dstorm.home=" + c.home, "-Dlog4j.configurationFile=" + c.home + "/log4j2/cluster.xml",
	}, args)...)
	cmd.Dir, cmd.Env = c.home, Environ()
	process, err := Start(cmd)
	check(t, err)
	t.Cleanup(process.Kill)
	return func(phrase string) {
		t.Helper()
		poll, limit := time.Tick(50*time.Millisecond), time.After(daemonStartLimit)
		for !strings.Contains(process.Log(), phrase) {
			select {
			case <-poll:
			case <-limit:
				process.Kill()
			case <-process.Done():
				t.Fatalf("%q did not start (%s):\n%s", args, cmd.ProcessState, process.Log())
			}
		}
	}
}

// IsolatedBenchmark is [Isolated] for a benchmark, which then runs once and
// prints its own results.
func IsolatedBenchmark(b *testing.B) bool {
	b.Helper()
	if os.Getenv(isolatedVar) != "" {
		return true
	}
	cmd, err := IsolatedCommand(b.Context(), must(b, os.Executable), "-test.run=^$", "-test.bench=^"+b.Name()+"$", "-test.benchtime=1x")
	check(b, err)
	cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
	cmd.Env = append(cmd.Env, "TMPDIR="+b.TempDir()) // removed once the last worker is gone
	check(b, cmd.Run())
	b.SkipNow() // or it would be run again, for a result of its own
	return false
}

// WorkerLog returns what all the workers of the named topology have logged so far.
func (c *Cluster) WorkerLog(name string) string {
	files, _ := filepath.Glob(filepath.Join(c.home, "logs", "workers-artifacts", name+"-[0-9]*", "*", "worker.log"))
	var all strings.Builder
	for _, file := range files {
		log, _ := os.ReadFile(file)
		all.Write(log)
	}
	return all.String()
}
