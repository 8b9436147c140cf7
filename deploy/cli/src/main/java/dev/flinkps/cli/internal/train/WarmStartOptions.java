package dev.flinkps.cli.internal.train;

import dev.flinkps.cli.internal.resume.Origin;
import dev.flinkps.cli.internal.terminal.Require;
import dev.flinkps.flink.Models;
import dev.flinkps.flink.ParameterServer;
import dev.flinkps.model.Model;
import java.io.IOException;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The model that {@code train} continues from. */
final class WarmStartOptions {
    @Option(
            names = "--warm-start",
            paramLabel = "DIR",
            description = "Continue from a saved model, with its optimizer slots.")
    private @Nullable String location;

    @Nullable
    Model open() throws IOException {
        return location == null || !Models.exists(location) ? null : Models.open(location);
    }

    /** A restored run no longer needs that model. */
    void requireFound(@Nullable Model earlier, Origin origin) {
        Require.that(
                location == null || earlier != null || origin.kind() == Origin.Kind.CHECKPOINT,
                location + " is not a model: it has no manifest.json.");
    }

    void configure(ParameterServer<?> server) {
        if (location != null) {
            server.warmStartFrom(location);
        }
    }
}
