package dev.flinkps.cli.internal.score;

import dev.flinkps.flink.Models;
import dev.flinkps.model.Model;
import dev.flinkps.publish.ModelVersion;
import dev.flinkps.publish.ModelView;
import java.io.IOException;
import java.io.PrintWriter;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that name a model to score with. */
final class ServedModel {
    /** A model in memory, with the options that it was trained with. */
    record Loaded(Map<String, String> properties, ModelView values) {}

    @Option(
            names = "--model-dir",
            required = true,
            paramLabel = "DIR",
            description = "A model that train saved, or a directory that it published to.")
    private String directory = "";

    @Option(
            names = "--version",
            paramLabel = "N",
            description = "A published version (default: the newest that passed its gate).")
    private @Nullable Long version;

    Loaded load(PrintWriter err) throws IOException {
        if (version != null
                || (!Models.exists(directory) && !Models.versions(directory).isEmpty())) {
            ModelVersion published =
                    version == null ? Models.openVersion(directory) : Models.openVersion(directory, version);
            err.println("Scoring with version " + published.number() + ".");
            return new Loaded(published.properties(), published);
        }
        Model saved = Models.open(directory);
        return new Loaded(saved.properties(), saved.view());
    }
}
