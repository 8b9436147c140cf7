package dev.flinkps.cli.internal.resume;

import dev.flinkps.flink.Models;
import dev.flinkps.model.Model;
import java.io.IOException;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What a run of {@code train} goes on from, with the properties in which that has kept its decisions. */
public record Origin(Kind kind, Map<String, String> properties) {
    /** Release 0.1 has this option neither in {@code run.json} nor among any properties. */
    public static final String SPLIT = "--split";

    private static final String LOOP = "flink-ps";

    public enum Kind {
        NOTHING,
        MODEL,
        CHECKPOINT,
        /** A run that release 0.1 began. Its checkpoints have no properties, so it must come to that release's decisions again. */
        FIRST_RELEASE
    }

    /** A checkpoint counts before a warm start, which a restored job ignores. */
    public static Origin of(
            Checkpoints checkpoints,
            Optional<String> savepointOfFlink,
            String output,
            @Nullable Map<String, String> warmStart)
            throws IOException {
        Optional<RunDirectory.Earlier> resumed = checkpoints.resume && checkpoints.directory != null
                ? RunDirectory.peek(checkpoints.directory)
                : Optional.empty();
        Optional<String> own = resumed.flatMap(RunDirectory.Earlier::latestCheckpoint);
        Optional<String> start =
                own.or(() -> Optional.ofNullable(checkpoints.savepoint)).or(() -> savepointOfFlink);
        Optional<Map<String, String>> kept =
                start.isPresent() ? Models.checkpointProperties(start.get(), LOOP) : Optional.empty();
        if (kept.isEmpty() && resumed.isPresent() && Models.exists(output)) {
            // A run that has ended has its decisions in its model.
            kept = Optional.of(Models.open(output))
                    .filter(model -> model.runId().equals(resumed.get().run().id())
                            && model.properties().containsKey(SPLIT))
                    .map(Model::properties);
        }
        if (kept.isPresent()) {
            return new Origin(Kind.CHECKPOINT, kept.get());
        }
        if ((start.isPresent() && own.isEmpty())
                || resumed.filter(earlier -> !earlier.run().identity().containsKey(SPLIT))
                        .isPresent()) {
            String classes = warmStart == null ? null : warmStart.get("--classes");
            return new Origin(Kind.FIRST_RELEASE, classes == null ? Map.of() : Map.of("--classes", classes));
        }
        return warmStart == null ? new Origin(Kind.NOTHING, Map.of()) : new Origin(Kind.MODEL, warmStart);
    }

    /** Also where a later release has checkpointed such a run, which then has no damping among its options. */
    public boolean keepsReleaseRules() {
        return kind == Kind.FIRST_RELEASE || (kind == Kind.CHECKPOINT && !properties.containsKey("--damping"));
    }

    /** Weights that were learned without a schema mean nothing under one. */
    public boolean settlesColumns() {
        return kind == Kind.NOTHING || (kind == Kind.MODEL && properties.containsKey("--schema"));
    }

    /** A checkpoint's positions hold only for the way in which its files were shared out. */
    public String split() {
        return kind == Kind.CHECKPOINT
                ? properties.getOrDefault(SPLIT, "records")
                : kind == Kind.FIRST_RELEASE ? "records" : "bytes";
    }

    /** Whether the run has read nothing yet, and so is free to choose an order. */
    public boolean isNew() {
        return kind == Kind.NOTHING || kind == Kind.MODEL;
    }
}
