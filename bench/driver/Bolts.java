import java.io.FileNotFoundException;
import java.io.FileOutputStream;
import java.io.PrintStream;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.Map;
import org.apache.storm.task.IBolt;
import org.apache.storm.task.OutputCollector;
import org.apache.storm.task.TopologyContext;
import org.apache.storm.tuple.Tuple;
import org.apache.storm.tuple.Values;

/** The Java counterparts of the bolts that run inside stormhost. */
final class Bolts {
    private abstract static class Acking implements IBolt {
        transient OutputCollector collector;

        void open() {}

        abstract void process(Tuple tuple);

        @Override
        public void prepare(Map<String, Object> conf, TopologyContext context, OutputCollector collector) {
            this.collector = collector;
            open();
        }

        @Override
        public void execute(Tuple tuple) {
            process(tuple);
            collector.ack(tuple);
        }

        @Override
        public void cleanup() {}
    }

    static final class Split extends Acking {
        @Override
        void process(Tuple tuple) {
            for (String word : tuple.getString(0).split(" ")) {
                collector.emit(tuple, new Values(word));
            }
        }
    }

    static final class Count extends Acking {
        private final HashMap<Object, Long> counts = new HashMap<>();

        @Override
        void open() {
            Run.current.tables.add(counts);
        }

        @Override
        void process(Tuple tuple) {
            Object key = tuple.getValue(0);
            collector.emit(tuple, new Values(key, counts.merge(key, 1L, Long::sum)));
        }
    }

    /** Prints a word that needs no escapes. */
    static final class Print extends Acking {
        private final String path;
        private transient PrintStream out;

        Print(String path) {
            this.path = path;
        }

        @Override
        void open() {
            try {
                out = new PrintStream(new FileOutputStream(path));
            } catch (FileNotFoundException e) {
                throw new UncheckedIOException(e);
            }
        }

        @Override
        void process(Tuple tuple) {
            out.print("[\"" + tuple.getString(0) + "\"]\n");
        }

        @Override
        public void cleanup() {
            out.close();
        }
    }
}
