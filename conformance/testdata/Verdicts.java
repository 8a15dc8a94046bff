import java.nio.file.*;
import java.util.*;
import java.util.concurrent.*;
import java.util.function.BooleanSupplier;
import org.apache.storm.*;
import org.apache.storm.shade.net.minidev.json.JSONValue;
import org.apache.storm.spout.*;
import org.apache.storm.task.*;
import org.apache.storm.topology.*;
import org.apache.storm.topology.base.*;
import org.apache.storm.tuple.*;

/**
 * Runs broken.py once for each name, all in one topology on a LocalCluster, and
 * writes what became of each: died, hung, or the results that it produced.
 *
 * <p>Usage: Verdicts RESULT-FILE PYTHON SCRIPT NAME... A name is KIND/CASE, with
 * "+ticks" or "+busy" added for a child that is to get ticks or many nexts.
 * Storm's own ShellBolt and ShellSpout do all the talking. The subclasses here
 * only catch what would end the worker, so that one death does not hide the others.
 */
public class Verdicts {
    static final String FOREIGN = "caf\u00e9 \u65e5\u672c";
    static final int SILENCE_SECS = 20;
    static final List<List<Object>> ORDERS = new ArrayList<>();
    static final List<List<Object>> PLAN = List.of(
        order("emit", FOREIGN), order("emit", 0), order("emit", "17"), order("emit", "fails once"),
        order("emit", "x".repeat(300_000)), order("emit", "held"), order("untracked", "u"),
        order("unheard", "n"), order("stream", "s"), order("ids", "i"));

    static final Map<String, Fate> FATES = new ConcurrentHashMap<>();
    static final Queue<Runnable> HELD = new ConcurrentLinkedQueue<>();
    static volatile long lastNews = System.nanoTime();

    static class Fate {
        volatile String death;
        volatile long waitingSince; // 0 unless a call to a spout is open
        volatile int switches;      // activates and deactivates
        final Set<String> results = new ConcurrentSkipListSet<>();

        void add(String result) {
            if (results.add(result)) {
                lastNews = System.nanoTime();
            }
        }

        void die(Throwable cause) {
            while (cause.getCause() != null) {
                cause = cause.getCause();
            }
            if (death == null) {
                death = cause.toString();
                lastNews = System.nanoTime();
            }
        }

        boolean finishedAll() {
            return results.stream().filter(r -> r.startsWith("order ")).count() == ORDERS.size();
        }
    }

    static List<Object> order(String action, Object argument) {
        return Arrays.asList(action, argument);
    }

    static Object nested(int depth) {
        return depth == 0 ? 1 : Map.of("k", List.of(nested(depth - 1)));
    }

    static String[] command(String python, String script, String name) {
        String[] parts = name.split("\\+")[0].split("/", 2);
        return new String[] {python, "-S", script, parts[0], parts[1]};
    }

    static Map<String, Object> withSilence(Map<String, Object> conf, int seconds) {
        Map<String, Object> copy = new HashMap<>(conf);
        copy.put(Config.TOPOLOGY_SUBPROCESS_TIMEOUT_SECS, seconds);
        return copy;
    }

    static void declare(OutputFieldsDeclarer declarer) {
        for (String stream : List.of("default", "other", "direct")) {
            declarer.declareStream(stream, new Fields("value"));
        }
    }

    static class Bolt extends ShellBolt implements IRichBolt {
        transient Fate fate;

        Bolt(String[] command) {
            super(command);
            changeChildCWD(false);
        }

        @Override public void prepare(Map<String, Object> conf, TopologyContext context, OutputCollector out) {
            fate = FATES.get(context.getThisComponentId());
            try {
                super.prepare(withSilence(conf, SILENCE_SECS), context, new OutputCollector(out) {
                    // ShellBolt reports both a child's error frames and its own death here.
                    @Override public void reportError(Throwable error) {
                        if (!String.valueOf(error.getMessage()).startsWith("Shell Process Exception")) {
                            fate.die(error);
                            cleanup();
                        }
                    }
                });
                lastNews = System.nanoTime();
            } catch (RuntimeException e) {
                fate.die(e);
            }
        }

        @Override public void execute(Tuple input) {
            try {
                if (fate.death == null) {
                    super.execute(input);
                }
            } catch (RuntimeException e) {
                fate.die(e);
            }
        }

        @Override public void declareOutputFields(OutputFieldsDeclarer declarer) { declare(declarer); }
        @Override public Map<String, Object> getComponentConfiguration() { return null; }
    }

    static class Spout extends ShellSpout implements IRichSpout {
        transient Fate fate;
        int extraNexts;

        Spout(String[] command, boolean busy) {
            super(command);
            changeChildCWD(false);
            extraNexts = busy ? 15_000 : 0;
        }

        void guard(Runnable call) {
            fate.waitingSince = System.nanoTime();
            try {
                if (fate.death == null) {
                    call.run();
                }
            } catch (RuntimeException e) {
                fate.die(e);
            }
            fate.waitingSince = 0;
        }

        @Override public void open(Map<String, Object> conf, TopologyContext context, SpoutOutputCollector out) {
            fate = FATES.get(context.getThisComponentId());
            // A spout's timeout would end the JVM, so the report measures its silence instead.
            guard(() -> super.open(withSilence(conf, 3600), context, new SpoutOutputCollector(out) {
                @Override public void reportError(Throwable error) { } // Each would be written to ZooKeeper.
            }));
            lastNews = System.nanoTime();
        }

        @Override public void nextTuple() {
            guard(super::nextTuple);
            for (int i = 0; i < 1000 && extraNexts > 0; i++, extraNexts--) {
                guard(super::nextTuple);
                lastNews = System.nanoTime();
            }
        }

        @Override public void ack(Object id) { guard(() -> super.ack(id)); }
        @Override public void fail(Object id) { guard(() -> super.fail(id)); }
        @Override public void activate() { guard(super::activate); fate.switches++; }
        @Override public void deactivate() { guard(super::deactivate); fate.switches++; }
        @Override public void declareOutputFields(OutputFieldsDeclarer declarer) { declare(declarer); }
        @Override public Map<String, Object> getComponentConfiguration() { return null; }
    }

    /** Sends every order to every bolt, and notes the acks and fails. */
    static class Feed extends BaseRichSpout {
        transient TopologyContext context;
        transient SpoutOutputCollector out;
        boolean fed;

        @Override public void open(Map<String, Object> conf, TopologyContext context, SpoutOutputCollector out) {
            this.context = context;
            this.out = out;
        }

        @Override public void nextTuple() {
            if (fed) {
                return;
            }
            fed = true;
            for (String bolt : context.getThisTargets().get("default").keySet()) {
                for (int i = 0; i < ORDERS.size(); i++) {
                    out.emitDirect(context.getComponentTasks(bolt).get(0), ORDERS.get(i), Map.entry(bolt, i));
                }
            }
        }

        void note(Object id, String result) {
            Map.Entry<?, ?> order = (Map.Entry<?, ?>) id;
            FATES.get(order.getKey()).add("order " + order.getValue() + " " + result);
        }

        @Override public void ack(Object id) { note(id, "acked"); }
        @Override public void fail(Object id) { note(id, "failed"); }
        @Override public void declareOutputFields(OutputFieldsDeclarer declarer) { declarer.declare(true, new Fields("action", "argument")); }
    }

    /** Notes what arrives. It fails "fails once" once for each sender, and holds "held". */
    static class Sink extends BaseRichBolt {
        transient OutputCollector out;
        final Set<String> failed = new HashSet<>();

        @Override public void prepare(Map<String, Object> conf, TopologyContext context, OutputCollector out) { this.out = out; }

        @Override public void execute(Tuple in) {
            String json = JSONValue.toJSONString(in.getValues()).replace("\"own task\"," + in.getSourceTask(), "\"own task\"");
            FATES.get(in.getSourceComponent()).add(in.getSourceStreamId() + " " + (json.length() > 200 ? json.hashCode() : json));
            boolean first = in.getSourceStreamId().equals("default");
            if (first && json.equals("[\"held\"]")) {
                HELD.add(() -> out.ack(in));
            } else if (first && json.equals("[\"fails once\"]") && failed.add(in.getSourceComponent())) {
                out.fail(in);
            } else {
                out.ack(in);
            }
        }

        @Override public void declareOutputFields(OutputFieldsDeclarer declarer) { }
    }

    /** Waits until the condition holds and nothing new has happened for a while. */
    static void await(BooleanSupplier condition, int quietSecs) throws InterruptedException {
        while (!condition.getAsBoolean()) {
            Thread.sleep(100);
        }
        lastNews = System.nanoTime();
        while (System.nanoTime() - lastNews < TimeUnit.SECONDS.toNanos(quietSecs)) {
            Thread.sleep(100);
        }
    }

    static Config config() {
        Config conf = new Config();
        conf.setMessageTimeoutSecs(3600);
        conf.put(Config.TOPOLOGY_EXECUTOR_RECEIVE_BUFFER_SIZE, 8192);
        conf.put(Config.TASK_REFRESH_POLL_SECS, 1);
        conf.put(Config.TOPOLOGY_SPOUT_WAIT_PROGRESSIVE_LEVEL3_SLEEP_MILLIS, 200);
        conf.put(Config.TOPOLOGY_BOLT_WAIT_PROGRESSIVE_LEVEL2_COUNT, 0);
        conf.put(Config.TOPOLOGY_BOLT_WAIT_PROGRESSIVE_LEVEL3_SLEEP_MILLIS, 100);
        conf.put("reference.plan", PLAN);
        conf.put("check.value", "own task");
        conf.put("check.nested", nested(6));
        return conf;
    }

    public static void main(String[] args) throws Exception {
        ORDERS.addAll(List.of(
            order("slow", "z"), order("echo", FOREIGN), order("echo", FOREIGN.repeat(100_000)), order("echo", "a\0\nend\nb"),
            order("echo", Arrays.asList(null, true, false, 0, 2.5, "")), order("echo", nested(4)), order("fail", null),
            order("hold", null), order("release", "fails once"), order("source", null), order("conf", "check.value"),
            order("unheard", "n"), order("stream", "s"), order("ids", "i")));
        for (int i = 0; i < 20; i++) {
            ORDERS.add(order("echo", i));
        }
        TopologyBuilder builder = new TopologyBuilder();
        builder.setSpout("feed", new Feed());
        BoltDeclarer all = builder.setBolt("all", new Sink(), 2), other = builder.setBolt("other", new Sink());
        for (String name : Arrays.copyOfRange(args, 3, args.length)) {
            FATES.put(name, new Fate());
            String[] command = command(args[1], args[2], name);
            if (name.startsWith("spout/")) {
                builder.setSpout(name, new Spout(command, name.endsWith("+busy")));
            } else {
                builder.setBolt(name, new Bolt(command)).directGrouping("feed")
                    .addConfiguration(Config.TOPOLOGY_TICK_TUPLE_FREQ_SECS, name.endsWith("+ticks") ? 2 : null);
            }
            all.allGrouping(name);
            other.shuffleGrouping(name, "other");
        }

        // Starting this many children can starve the daemons, which must not give up on the worker.
        Map<String, Object> patient = new HashMap<>();
        for (String key : List.of("nimbus.task.launch.secs", "nimbus.task.timeout.secs", "nimbus.supervisor.timeout.secs",
                "supervisor.worker.start.timeout.secs", "supervisor.worker.timeout.secs")) {
            patient.put(key, 600);
        }
        patient.put(Config.STORM_ZOOKEEPER_SESSION_TIMEOUT, 40_000);
        LocalCluster cluster = new LocalCluster.Builder().withSupervisors(1).withDaemonConf(patient).build();
        cluster.submitTopology("verdicts", config(), builder.createTopology());
        Fate spout = FATES.get("spout/none");
        await(() -> FATES.get("bolt/none").finishedAll() && !HELD.isEmpty(), 4);
        cluster.deactivate("verdicts");
        await(() -> spout.switches == 2, 2);
        release();
        await(() -> spout.results.contains("other [\"held\"]"), 2);
        cluster.activate("verdicts");
        await(() -> spout.switches == 3, 1);
        release(); // what a slow spout emitted too late for the first time
        await(() -> true, SILENCE_SECS - 5); // With the waits above, longer than the timeout.
        report(Path.of(args[0]));
        Runtime.getRuntime().halt(0);
    }

    static void release() {
        for (Runnable ack; (ack = HELD.poll()) != null; ) {
            ack.run();
        }
    }

    static void report(Path file) throws Exception {
        Map<String, Object> report = new HashMap<>();
        FATES.forEach((name, fate) -> {
            long since = fate.waitingSince;
            boolean silent = since != 0 && System.nanoTime() - since > TimeUnit.SECONDS.toNanos(SILENCE_SECS / 2);
            report.put(name, Map.of(
                "death", Objects.toString(fate.death, ""),
                "hung", name.startsWith("spout/") ? silent : !fate.finishedAll(),
                "results", new ArrayList<>(fate.results)));
        });
        Files.writeString(file, JSONValue.toJSONString(report));
    }
}
