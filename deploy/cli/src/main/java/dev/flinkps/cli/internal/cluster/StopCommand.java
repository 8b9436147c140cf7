package dev.flinkps.cli.internal.cluster;

import dev.flinkps.cli.internal.flink.ClusterAddress;
import dev.flinkps.cli.internal.resume.Checkpoints;
import dev.flinkps.cli.internal.terminal.ReportingCommand;
import dev.flinkps.flink.io.Locations;
import dev.flinkps.ml.internal.given.Require;
import java.util.Locale;
import org.apache.flink.api.common.JobID;
import org.apache.flink.client.program.rest.RestClusterClient;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.RestOptions;
import org.apache.flink.core.execution.SavepointFormatType;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "stop",
        description =
                "Stop a job on a cluster with a savepoint, from which train --resume, or --from-savepoint of train or run, goes on.")
final class StopCommand extends ReportingCommand {
    @Parameters(paramLabel = "JOB_ID", description = "As train printed it, and the web UI shows it.")
    private String job = "";

    @Option(names = "--cluster", required = true, paramLabel = "HOST:PORT", description = "The cluster's REST address.")
    private ClusterAddress cluster = new ClusterAddress("", 0);

    @Option(names = "--drain", description = "First learn the pending examples, and save the model.")
    private boolean drain;

    @Option(
            names = "--savepoint-dir",
            paramLabel = "DIR",
            description =
                    "By default in the job's --checkpoint-dir, where --resume finds it, or else in the cluster's. From anywhere else, go on with --from-savepoint.")
    private @Nullable String directory;

    @Override
    public Integer call() throws Exception {
        Require.that(job.matches("[0-9a-f]{32}"), "A job's id has 32 hexadecimal digits, but got \"" + job + "\".");
        cluster.requireSlots(0);
        String state = cluster.get("/jobs/" + job)
                .map(json -> json.path("state").asText())
                .orElse("not there");
        Require.that(
                state.equals("RUNNING"),
                "Job " + job + " is " + state.toLowerCase(Locale.ROOT) + " on " + cluster + ".");
        Configuration config =
                new Configuration().set(RestOptions.ADDRESS, cluster.host()).set(RestOptions.PORT, cluster.port());
        try (RestClusterClient<String> client = new RestClusterClient<>(config, "flink-ps")) {
            String target = directory == null
                    ? cluster.get("/jobs/" + job + "/config")
                            .map(json -> json.findPath(Checkpoints.SAVEPOINTS_PARAMETER)
                                    .textValue())
                            .orElse(null)
                    : Locations.absolute(directory);
            // Flink's own format keeps RocksDB's files, and is quick at any size. Only the canonical one can change
            // backend.
            report.put(
                    "savepoint",
                    client.stopWithSavepoint(JobID.fromHexString(job), drain, target, SavepointFormatType.NATIVE)
                            .get());
        }
        report.print(terminal.out());
        return 0;
    }
}
