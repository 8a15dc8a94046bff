import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.storm.spout.SpoutOutputCollector;
import org.apache.storm.task.TopologyContext;
import org.apache.storm.topology.IRichSpout;
import org.apache.storm.topology.OutputFieldsDeclarer;

/** Counts a spout's trees, and lets it emit only while its {@link Run} allows. */
final class PacedSpout implements IRichSpout {
    // Only the task's own thread writes these, so it needs no atomic addition.
    final AtomicLong emitted = new AtomicLong();
    final AtomicLong acked = new AtomicLong();
    final AtomicLong failed = new AtomicLong();
    volatile boolean ended;

    private final IRichSpout spout;
    private transient Run run;

    PacedSpout(IRichSpout spout) {
        this.spout = spout;
    }

    @Override
    public void open(Map<String, Object> conf, TopologyContext context, SpoutOutputCollector collector) {
        run = Run.current;
        // The outer collector turns every form of emit into this one.
        spout.open(conf, context, new SpoutOutputCollector(new SpoutOutputCollector(collector) {
            @Override
            public List<Integer> emit(String stream, List<Object> tuple, Object id) {
                emitted.lazySet(emitted.get() + 1);
                return super.emit(stream, tuple, id);
            }
        }));
        run.spouts.add(this);
        run.opened.countDown();
    }

    @Override
    public void nextTuple() {
        if (spout instanceof Lines lines && lines.ended) {
            ended = true;
        } else if (emitted.get() - acked.get() - failed.get() < run.window) {
            run.unlessOver(spout::nextTuple);
        }
    }

    @Override
    public void ack(Object id) {
        run.unlessOver(() -> spout.ack(id));
        acked.lazySet(acked.get() + 1);
    }

    @Override
    public void fail(Object id) {
        run.unlessOver(() -> spout.fail(id));
        failed.lazySet(failed.get() + 1);
    }

    @Override
    public void close() {
        spout.close();
        run.closed.countDown();
    }

    @Override
    public void activate() {
        spout.activate();
    }

    @Override
    public void deactivate() {
        run.unlessOver(spout::deactivate);
    }

    @Override
    public void declareOutputFields(OutputFieldsDeclarer declarer) {
        spout.declareOutputFields(declarer);
    }

    @Override
    public Map<String, Object> getComponentConfiguration() {
        return spout.getComponentConfiguration();
    }
}
