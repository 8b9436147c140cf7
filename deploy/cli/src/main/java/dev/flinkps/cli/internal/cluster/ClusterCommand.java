package dev.flinkps.cli.internal.cluster;

import com.fasterxml.jackson.databind.JsonNode;
import dev.flinkps.cli.internal.terminal.ReportingCommand;
import dev.flinkps.ml.internal.given.Require;
import dev.flinkps.ml.internal.input.Places;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.apache.flink.configuration.MemorySize;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "cluster",
        description = "Run a Flink cluster on this machine: separate processes on loopback, with the web UI.")
final class ClusterCommand extends ReportingCommand {
    enum Action {
        START,
        STOP,
        STATUS
    }

    @Parameters(
            paramLabel = "start|stop|status",
            description =
                    "On a running cluster, start replaces the TaskManagers that have died. Status exits with 1 if none runs.")
    private Action action = Action.STATUS;

    @Option(
            names = "--dir",
            required = true,
            paramLabel = "DIR",
            description = "Holds the configuration, logs, checkpoints and process ids.")
    private Path directory = Path.of("");

    @Option(
            names = "--taskmanagers",
            paramLabel = "N",
            description = "TaskManager processes (default: ${DEFAULT-VALUE}).")
    private int taskManagers = 2;

    @Option(
            names = "--slots",
            paramLabel = "N",
            description =
                    "For each TaskManager. A job takes one for each worker or server, whichever are more (default: ${DEFAULT-VALUE}).")
    private int slots = 4;

    @Option(names = "--heap", paramLabel = "SIZE", description = "For each TaskManager (default: 2g).")
    private MemorySize heap = MemorySize.ofMebiBytes(2048);

    @Option(
            names = "--port",
            paramLabel = "N",
            description = "Of the web UI, and for --cluster; 0 picks a free one (default: ${DEFAULT-VALUE}).")
    private int port = 8081;

    @Option(
            names = "-D",
            paramLabel = "KEY=VALUE",
            description = "A setting of Flink, such as a metric reporter's. May be repeated.")
    private Map<String, String> settings = new TreeMap<>();

    @Option(
            names = "--deep",
            description = "Give the cluster DJL, for deep nets. It also has it whenever that is already built.")
    boolean deep;

    @Override
    public Integer call() throws IOException, InterruptedException {
        Require.between("--taskmanagers", taskManagers, 1, 32);
        Require.between("--slots", slots, 1, 128);
        Require.between("--port", port, 0, 65_535);
        Require.that(heap.getMebiBytes() >= 256, "--heap must be at least 256m.");
        if (action == Action.START) {
            Places.requireWritableFolder("--dir", directory);
        } else {
            Require.that(LocalCluster.existsIn(directory), "No cluster was started in " + directory + ".");
        }
        try (LocalCluster cluster = LocalCluster.open(directory)) {
            if (action == Action.START) {
                cluster.start(new ClusterSettings(cluster.directory(), slots, heap, settings), taskManagers, port);
            } else if (action == Action.STOP) {
                cluster.stop();
            }
            Optional<JsonNode> overview = cluster.overview();
            report.put("running", overview.isPresent());
            overview.ifPresent(json -> report.put("address", cluster.address().toString())
                    .put("web_ui", "http://" + cluster.address())
                    .put("taskmanagers", json.path("taskmanagers").asInt())
                    .put("slots", json.path("slots-total").asInt())
                    .put("free_slots", json.path("slots-available").asInt())
                    .put("jobs_running", json.path("jobs-running").asInt()));
            report.put("processes", cluster.members()).print(terminal.out());
            return action == Action.STATUS && overview.isEmpty() ? 1 : 0;
        }
    }
}
