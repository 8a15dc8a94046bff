import java.util.Map;
import java.util.concurrent.atomic.LongAdder;
import org.apache.storm.task.IBolt;
import org.apache.storm.task.OutputCollector;
import org.apache.storm.task.TopologyContext;
import org.apache.storm.topology.OutputFieldsDeclarer;
import org.apache.storm.topology.base.BaseRichBolt;
import org.apache.storm.tuple.Fields;
import org.apache.storm.tuple.Tuple;

/** Counts what a bolt receives, and tells its {@link Run} when it opens and closes. */
final class CountedBolt extends BaseRichBolt {
    private final IBolt bolt;
    private final Fields outputs;
    private transient Run run;
    private transient LongAdder received;

    CountedBolt(IBolt bolt, Fields outputs) {
        this.bolt = bolt;
        this.outputs = outputs;
    }

    @Override
    public void prepare(Map<String, Object> conf, TopologyContext context, OutputCollector collector) {
        run = Run.current;
        received = run.received.computeIfAbsent(context.getThisComponentId(), id -> new LongAdder());
        bolt.prepare(conf, context, collector);
        run.opened.countDown();
    }

    @Override
    public void execute(Tuple tuple) {
        received.increment();
        run.unlessOver(() -> bolt.execute(tuple));
    }

    @Override
    public void cleanup() {
        bolt.cleanup();
        run.closed.countDown();
    }

    @Override
    public void declareOutputFields(OutputFieldsDeclarer declarer) {
        declarer.declare(outputs);
    }
}
