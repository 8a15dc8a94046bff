import com.fasterxml.jackson.core.type.TypeReference;
import com.fasterxml.jackson.databind.JsonNode;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.storm.generated.StormTopology;
import org.apache.storm.kafka.spout.KafkaSpout;
import org.apache.storm.kafka.spout.KafkaSpoutConfig;
import org.apache.storm.spout.ShellSpout;
import org.apache.storm.task.IBolt;
import org.apache.storm.task.ShellBolt;
import org.apache.storm.topology.BoltDeclarer;
import org.apache.storm.topology.IRichSpout;
import org.apache.storm.topology.OutputFieldsDeclarer;
import org.apache.storm.topology.TopologyBuilder;
import org.apache.storm.tuple.Fields;

/** Builds Storm's topology from the very description that stormhost runs. */
final class Topologies {
    static StormTopology build(JsonNode job) {
        TopologyBuilder builder = new TopologyBuilder();
        JsonNode topology = job.get("topology");
        for (JsonNode spout : topology.get("spouts")) {
            builder.setSpout(spout.get("id").asText(), new PacedSpout(spout(job, spout)), parallelism(spout));
        }
        for (JsonNode bolt : topology.get("bolts")) {
            BoltDeclarer declarer = builder.setBolt(bolt.get("id").asText(),
                new CountedBolt(bolt(job, bolt), outputs(bolt, "key", "count")), parallelism(bolt));
            declarer.addConfigurations(map(bolt.path("config")));
            for (JsonNode stream : topology.get("streams")) {
                if (stream.get("to").equals(bolt.get("id"))) {
                    subscribe(declarer, stream.get("from").asText(), stream.get("grouping"));
                }
            }
        }
        return builder.createTopology();
    }

    private static void subscribe(BoltDeclarer bolt, String from, JsonNode grouping) {
        switch (grouping.get("type").asText()) {
            case "SHUFFLE" -> bolt.shuffleGrouping(from);
            case "FIELDS" -> bolt.fieldsGrouping(from, new Fields(strings(grouping.get("args"))));
            default -> throw new IllegalArgumentException("no such grouping here: " + grouping);
        }
    }

    private static IRichSpout spout(JsonNode job, JsonNode spout) {
        JsonNode with = spout.path("with");
        String path = with.path("path").asText();
        return switch (spout.path("builtin").asText()) {
            case "" -> new ChildSpout(command(job, spout), outputs(spout));
            case "lines" -> new Lines(path.equals("-") ? job.get("stdin").asText() : path,
                with.has("format"), outputs(spout, "line"));
            case "kafka" -> new KafkaSpout<>(KafkaSpoutConfig
                .builder(with.at("/brokers/0").asText(), with.get("topic").asText())
                .setProp("group.id", with.get("group").asText())
                .build());
            default -> throw new IllegalArgumentException("no such spout here: " + spout);
        };
    }

    private static IBolt bolt(JsonNode job, JsonNode bolt) {
        return switch (bolt.path("builtin").asText()) {
            case "" -> new ShellBolt(command(job, bolt));
            case "split" -> new Bolts.Split();
            case "count" -> new Bolts.Count();
            case "print" -> new Bolts.Print(job.get("stdout").asText());
            default -> throw new IllegalArgumentException("no such bolt here: " + bolt);
        };
    }

    private static String[] command(JsonNode job, JsonNode component) {
        List<String> argv = new ArrayList<>(List.of("env", "-C", job.get("dir").asText()));
        argv.addAll(strings(component.get("command")));
        return argv.toArray(String[]::new);
    }

    private static Fields outputs(JsonNode component, String... otherwise) {
        return component.has("outputs") ? new Fields(strings(component.get("outputs"))) : new Fields(otherwise);
    }

    static int parallelism(JsonNode component) {
        return component.path("parallelism").asInt(1);
    }

    static Map<String, Object> map(JsonNode node) {
        return node.isObject() ? Driver.JSON.convertValue(node, new TypeReference<Map<String, Object>>() {}) : Map.of();
    }

    private static List<String> strings(JsonNode node) {
        return Driver.JSON.convertValue(node, new TypeReference<List<String>>() {});
    }

    private static final class ChildSpout extends ShellSpout implements IRichSpout {
        private final Fields outputs;

        ChildSpout(String[] command, Fields outputs) {
            super(command);
            this.outputs = outputs;
        }

        @Override
        public void declareOutputFields(OutputFieldsDeclarer declarer) {
            declarer.declare(outputs);
        }

        @Override
        public Map<String, Object> getComponentConfiguration() {
            return null;
        }
    }
}
