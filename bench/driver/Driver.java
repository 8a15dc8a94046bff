import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.util.Map;
import org.apache.storm.LocalCluster;
import org.apache.storm.ProcessSimulator;
import org.apache.storm.generated.KillOptions;
import org.apache.storm.generated.StormTopology;

/**
 * Runs job after job on one Storm cluster inside this JVM, which so stays warm. Each line of stdin
 * is a job. Its outcome is one line of stdout, written once its tasks have closed.
 */
public final class Driver {
    static final ObjectMapper JSON = new ObjectMapper();

    /** These shorten the wait between topologies, and let a stopped worker lie. None is on a tuple's way. */
    private static final Map<String, Object> DAEMONS = Map.of(
        "storm.local.hostname", "localhost",
        "nimbus.monitor.freq.secs", 1,
        "supervisor.monitor.frequency.secs", 1,
        "supervisor.worker.shutdown.sleep.secs", 1,
        "supervisor.worker.timeout.secs", 86_400,
        "nimbus.task.timeout.secs", 86_400,
        "supervisor.localizer.update.blob.interval.secs", 86_400,
        "nimbus.task.launch.secs", 86_400);

    public static void main(String[] args) {
        PrintStream outcomes = System.out;
        System.setOut(System.err);
        try {
            serve(outcomes);
        } catch (Exception e) {
            e.printStackTrace();
        }
        Runtime.getRuntime().halt(1);
    }

    private static void serve(PrintStream outcomes) throws Exception {
        LocalCluster cluster = new LocalCluster.Builder()
            .withSupervisors(1).withPortsPerSupervisor(4).withDaemonConf(DAEMONS).build();
        BufferedReader jobs = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        int number = 0;
        for (String line; (line = jobs.readLine()) != null; ) {
            outcomes.println(JSON.writeValueAsString(run(cluster, ++number, JSON.readTree(line))));
        }
    }

    private static Map<String, Object> run(LocalCluster cluster, int number, JsonNode job) throws Exception {
        StormTopology topology = Topologies.build(job);
        Run run = new Run(job);
        Run.current = run;
        cluster.submitTopology("job" + number, Topologies.map(job.path("config")), topology);
        run.opened.await();

        // Nimbus needs seconds to end a topology and free its slot. So the worker is
        // stopped directly, and Nimbus told only once the next job has another slot.
        if (number > 1) {
            KillOptions atOnce = new KillOptions();
            atOnce.set_wait_secs(0);
            cluster.killTopologyWithOpts("job" + (number - 1), atOnce);
        }
        Map<String, Object> outcome = run.watch();
        run.over = true;
        ProcessSimulator.killAllProcesses();
        run.closed.await();
        return outcome;
    }
}
