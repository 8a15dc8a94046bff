import com.fasterxml.jackson.databind.JsonNode;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.LongAdder;

/** One job in progress: it paces the spouts, and takes the figures. */
final class Run {
    /** Storm serializes components, so they find their run here. */
    static volatile Run current;

    /** How much work, in seconds, may be in flight. It keeps every task busy, and queues from growing. */
    private static final double BACKLOG = 0.4;

    /** How many seconds a slow job's first window may delay the measurement. */
    private static final double FILL_LIMIT = 5;

    final CountDownLatch opened;
    final CountDownLatch closed;
    final List<PacedSpout> spouts = new CopyOnWriteArrayList<>();
    final Map<String, LongAdder> received = new ConcurrentHashMap<>();
    final List<Map<Object, Long>> tables = new CopyOnWriteArrayList<>();

    /** The trees that each spout task may have open. */
    volatile long window;
    /** Set before the worker is stopped with tuples in flight. */
    volatile boolean over;

    private final JsonNode job;

    private record Sample(double seconds, long acked) {}

    Run(JsonNode job) {
        this.job = job;
        int tasks = 0;
        for (String kind : List.of("spouts", "bolts")) {
            for (JsonNode component : job.get("topology").get(kind)) {
                tasks += Topologies.parallelism(component);
            }
        }
        opened = new CountDownLatch(tasks);
        closed = new CountDownLatch(tasks);
    }

    /** Lets the spouts of an opened topology go, and returns the outcome at the end of the time or the input. */
    Map<String, Object> watch() throws InterruptedException {
        widen(0);
        while (emitted() == 0 && !inputEnded()) {
            Thread.sleep(1);
        }
        long start = System.nanoTime();
        double limit = job.get("seconds").asDouble();
        Sample last = new Sample(0, 0); // the latest ack
        Sample steady = null; // where the measurement starts
        while (true) {
            Thread.sleep(job.get("stdin").asText().isEmpty() ? 5 : 100);
            Sample now = new Sample((System.nanoTime() - start) / 1e9, acked());
            widen((long) (BACKLOG * now.acked / now.seconds));
            if (now.acked > last.acked) {
                last = now;
                // Until the first window is through, work piles up that no ack shows yet.
                boolean filled = now.acked >= job.get("window").asLong() || now.seconds >= FILL_LIMIT;
                if (steady == null && filled && now.seconds >= limit / 5) {
                    steady = now;
                }
            }
            double measured = steady == null ? 0 : last.seconds - steady.seconds;
            if (limit > 0 && measured >= limit * 4 / 5 || inputEnded() && drained(now.acked, now.seconds - last.seconds)) {
                return outcome(measured > 0 ? (last.acked - steady.acked) / measured : now.acked / now.seconds);
            }
        }
    }

    /** A topology that batches keeps its last tuples for ever: nothing flushes what a child's reader thread emits. */
    private boolean drained(long acked, double secondsWithoutAck) {
        boolean batches = job.at("/config/topology.producer.batch.size").asInt(1) > 1;
        return acked + failed() == emitted() || batches && acked > 0 && secondsWithoutAck > 1;
    }

    /** Runs a component's method. Once the job is over it does nothing, and ignores what Storm would exit of. */
    void unlessOver(Runnable method) {
        try {
            if (!over) {
                method.run();
            }
        } catch (RuntimeException e) {
            if (!over) {
                throw e;
            }
        }
    }

    private void widen(long trees) {
        window = Math.max(job.get("window").asLong(), trees) / spouts.size();
    }

    /** Reads the counters against the flow, so that each bounds the one before it. */
    private Map<String, Object> outcome(double rate) {
        long acked = acked();
        Map<String, Object> components = new HashMap<>();
        received.forEach((id, count) -> components.put(id, Map.of("received", count.sum())));
        components.put(job.at("/topology/spouts/0/id").asText(),
            Map.of("emitted", emitted(), "acked", acked, "failed", failed()));
        Map<Object, Long> table = new HashMap<>();
        if (job.get("table").asBoolean()) {
            tables.forEach(part -> part.forEach((key, count) -> table.merge(key, count, Long::sum)));
        }
        return Map.of("components", components, "rate", rate, "table", table, "ended", System.currentTimeMillis());
    }

    private boolean inputEnded() {
        return spouts.stream().allMatch(spout -> spout.ended);
    }

    private long emitted() {
        return spouts.stream().mapToLong(spout -> spout.emitted.get()).sum();
    }

    private long acked() {
        return spouts.stream().mapToLong(spout -> spout.acked.get()).sum();
    }

    private long failed() {
        return spouts.stream().mapToLong(spout -> spout.failed.get()).sum();
    }
}
