package dev.flinkps.flink.internal;

import dev.flinkps.internal.model.Folder;
import dev.flinkps.internal.model.ModelCommit;
import dev.flinkps.internal.model.WarmStart;
import dev.flinkps.table.ParameterTable;
import java.io.IOException;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The model that a loop starts from and the directory that it saves to, where it has them. */
record ModelFiles(@Nullable WarmStart warmStart, @Nullable String output, ModelCommit commit) implements Serializable {
    /** Checks both while the job is built, not after hours of training. */
    static ModelFiles check(LoopSettings settings, List<ParameterTable> tables) {
        ModelCommit commit = new ModelCommit(settings.runId, settings.overwrite, new TreeMap<>(settings.properties));
        try {
            WarmStart warmStart =
                    settings.warmStart == null ? null : WarmStart.of(FlinkFolder.of(settings.warmStart), tables);
            if (settings.output == null) {
                return new ModelFiles(warmStart, null, commit);
            }
            Folder output = FlinkFolder.of(settings.output);
            commit.checkAllowed(output);
            return new ModelFiles(warmStart, output.location(), commit);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
