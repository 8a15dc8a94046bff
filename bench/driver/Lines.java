import java.io.BufferedReader;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.apache.storm.spout.SpoutOutputCollector;
import org.apache.storm.task.TopologyContext;
import org.apache.storm.topology.OutputFieldsDeclarer;
import org.apache.storm.topology.base.BaseRichSpout;
import org.apache.storm.tuple.Fields;
import org.apache.storm.tuple.Values;

/** The counterpart of the builtin "lines": a file or a pipe, as text or as JSON arrays. */
final class Lines extends BaseRichSpout {
    boolean ended;

    private final String path;
    private final boolean json;
    private final Fields outputs;
    private transient SpoutOutputCollector collector;
    private transient BufferedReader reader;
    /** A pipe's lines, then an empty value. A spout must not block, so a thread reads them. */
    private transient Queue<Optional<String>> arrived;
    private long number;

    Lines(String path, boolean json, Fields outputs) {
        this.path = path;
        this.json = json;
        this.outputs = outputs;
    }

    @Override
    public void open(Map<String, Object> conf, TopologyContext context, SpoutOutputCollector collector) {
        this.collector = collector;
        try {
            reader = Files.newBufferedReader(Path.of(path));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        if (!Files.isRegularFile(Path.of(path))) {
            arrived = new ConcurrentLinkedQueue<>();
            new Thread(() -> {
                reader.lines().map(Optional::of).forEach(arrived::add);
                arrived.add(Optional.empty());
            }).start();
        }
    }

    @Override
    public void nextTuple() {
        try {
            if (arrived == null) {
                emit(reader.readLine());
            } else if (!arrived.isEmpty()) {
                emit(arrived.remove().orElse(null));
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @SuppressWarnings("unchecked")
    private void emit(String line) throws IOException {
        if (line == null) {
            ended = true;
            reader.close();
            return;
        }
        collector.emit(json ? (List<Object>) Driver.JSON.readValue(line, List.class) : new Values(line), ++number);
    }

    @Override
    public void declareOutputFields(OutputFieldsDeclarer declarer) {
        declarer.declare(outputs);
    }
}
