package dev.flinkps.flink.internal.save;

import dev.flinkps.data.BadInputException;
import dev.flinkps.flink.internal.SavedParts;
import dev.flinkps.flink.internal.files.FlinkFolder;
import dev.flinkps.flink.internal.job.LoopSettings;
import dev.flinkps.flink.internal.job.RunId;
import dev.flinkps.flink.internal.job.Submission;
import dev.flinkps.internal.folder.Folder;
import dev.flinkps.internal.model.ModelCommit;
import dev.flinkps.internal.model.PartWriter;
import dev.flinkps.internal.model.WarmStart;
import dev.flinkps.internal.shards.ServerTables;
import dev.flinkps.metric.Progress;
import dev.flinkps.table.ParameterTable;
import java.io.IOException;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The model that a loop starts from and the directory that it saves to, where it has them. It saves only if training has recorded the required metric, unless that is empty. */
public record ModelFiles(
        @Nullable WarmStart warmStart, @Nullable String output, ModelCommit commit, RunId run, String requiredMetric)
        implements Serializable {
    /** Checks both while the job is built, not after hours of training. */
    public static ModelFiles check(Submission submission, LoopSettings settings, List<ParameterTable> tables) {
        ModelCommit plain = new ModelCommit(null, new TreeMap<>(settings.properties));
        String output = settings.output == null ? null : FlinkFolder.locationOf(settings.output);
        return new ModelFiles(
                settings.warmStart == null
                        ? null
                        : warmStart(submission, settings.warmStart, settings.warmStartVersion, tables),
                output,
                output == null ? plain : submission.check(() -> commitTo(output, submission, settings), plain),
                settings.runId,
                settings.requiredMetric);
    }

    /** Writes a server's rows. They stay invisible until a manifest names them. */
    public static SavedParts writeParts(String directory, String run, ServerTables tables, Progress progress) {
        Folder folder = FlinkFolder.of(directory);
        return new SavedParts(
                run,
                tables.server(),
                tables.sharding().servers(),
                progress,
                tables.all().stream()
                        .map(table -> PartWriter.write(folder, table))
                        .toList());
    }

    private static WarmStart warmStart(
            Submission submission, String location, long version, List<ParameterTable> tables) {
        try {
            return WarmStart.of(FlinkFolder.of(location), version, tables);
        } catch (IOException | BadInputException e) {
            if (submission.mayBeRestored()) {
                // A restored job does not need the model, which may long be gone.
                return WarmStart.refused(location, String.valueOf(e.getMessage()));
            }
            throw e instanceof IOException unreadable ? new UncheckedIOException(unreadable) : (BadInputException) e;
        }
    }

    private static ModelCommit commitTo(String output, Submission submission, LoopSettings settings)
            throws IOException {
        Folder folder = FlinkFolder.of(output);
        Optional<String> earlier = ModelCommit.runIn(folder);
        ModelCommit commit =
                new ModelCommit(settings.overwrite ? earlier.orElse("") : null, new TreeMap<>(settings.properties));
        if (submission.knowsRun()) {
            commit.checkAllowed(folder, settings.runId.proposed());
        }
        return commit;
    }
}
