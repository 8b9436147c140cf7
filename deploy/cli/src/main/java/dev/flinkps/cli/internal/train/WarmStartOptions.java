package dev.flinkps.cli.internal.train;

import dev.flinkps.cli.internal.resume.Origin;
import dev.flinkps.cli.internal.terminal.Require;
import dev.flinkps.flink.KafkaTopic;
import dev.flinkps.flink.Models;
import dev.flinkps.flink.ParameterServer;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The model that {@code train} continues from. */
final class WarmStartOptions {
    @Option(
            names = "--warm-start",
            paramLabel = "DIR",
            description =
                    "Continue from a saved model, with its optimizer slots, or from the version that a directory of versions serves.")
    private @Nullable String location;

    @Option(
            names = "--warm-start-version",
            paramLabel = "N",
            description = "Take this published version of --warm-start, even if it was held back.")
    private @Nullable Long version;

    private String refusal = "";

    /** The properties of the model, or null if there is none. It settles the version, since a running job may publish more. */
    @Nullable
    Map<String, String> open() throws IOException {
        Require.that(version == null || location != null, "--warm-start-version needs --warm-start.");
        Require.between("--warm-start-version", version == null ? 1 : version, 1, Long.MAX_VALUE);
        if (location == null) {
            return null;
        }
        Require.that(
                !KafkaTopic.isNamedBy(location), "--warm-start takes a directory, and " + location + " is a topic.");
        if (version == null && Models.exists(location)) {
            return Models.open(location).properties();
        }
        List<Long> published = Models.versions(location);
        long number = version != null ? version : Models.servedVersion(location).orElse(0);
        if (published.contains(number)) {
            version = number;
            return Models.versionProperties(location, number);
        }
        refusal = location
                + (version != null
                        ? " has no version " + number + ", only " + published + "."
                        : published.isEmpty()
                                ? " is not a model: it has no manifest.json, and no published versions."
                                : " has no version that passed its gate. Name one with --warm-start-version.");
        return null;
    }

    /** A restored run no longer needs that model. */
    void requireFound(@Nullable Map<String, String> earlier, Origin origin) {
        Require.that(location == null || earlier != null || origin.kind() == Origin.Kind.CHECKPOINT, refusal);
    }

    void configure(ParameterServer<?> server) {
        if (location != null && version != null) {
            server.warmStartFrom(location, version);
        } else if (location != null) {
            server.warmStartFrom(location);
        }
    }
}
