package dev.flinkps.cli.internal.progress;

import dev.flinkps.cli.internal.flink.ClusterAddress;
import dev.flinkps.cli.internal.flink.EmbeddedFlink;
import dev.flinkps.cli.internal.terminal.Flags;
import dev.flinkps.cli.internal.terminal.Terminal;
import java.util.Optional;
import java.util.regex.Pattern;
import org.apache.flink.api.common.JobID;
import org.apache.flink.api.common.JobStatus;
import org.apache.flink.runtime.executiongraph.AccessExecutionGraph;
import org.jspecify.annotations.Nullable;

/** Finds the failures that Flink answers with a restart, and that would otherwise only show as a job that gets no further. */
final class Restarts {
    private static final Pattern CAUSE = Pattern.compile("(?m)^(?:Caused by: |\\A)(.*)");

    private record Failure(long millis, String trace) {}

    private final @Nullable ClusterAddress cluster;
    private final JobID job;
    private long reportedMillis;

    /** Without a cluster, the job is an embedded one. */
    Restarts(@Nullable ClusterAddress cluster, JobID job) {
        this.cluster = cluster;
        this.job = job;
    }

    /** The innermost cause of the latest failure, if that is a new one. */
    Optional<String> next() {
        Optional<Failure> latest =
                (cluster == null ? embedded() : on(cluster)).filter(failure -> failure.millis > reportedMillis);
        latest.ifPresent(failure -> reportedMillis = failure.millis);
        return latest.flatMap(failure -> CAUSE.matcher(failure.trace).results().reduce((outer, inner) -> inner))
                .map(cause -> Terminal.printable(Flags.addTo(cause.group(1))));
    }

    private Optional<Failure> embedded() {
        return EmbeddedFlink.graphOf(job)
                .filter(graph -> graph.getState() == JobStatus.RESTARTING)
                .map(AccessExecutionGraph::getFailureInfo)
                .map(failure -> new Failure(failure.getTimestamp(), failure.getExceptionAsString()));
    }

    private Optional<Failure> on(ClusterAddress address) {
        return address.get("/jobs/" + job + "/exceptions?maxExceptions=1")
                .map(json -> json.at("/exceptionHistory/entries/0"))
                .map(entry -> new Failure(
                        entry.path("timestamp").asLong(),
                        entry.path("stacktrace").asText()));
    }
}
