package dev.flinkps.cli.internal.score;

import dev.flinkps.cli.internal.files.UserJars;
import dev.flinkps.flink.Models;
import dev.flinkps.ml.spec.Spec;
import dev.flinkps.model.Model;
import dev.flinkps.publish.ModelVersion;
import dev.flinkps.publish.ModelView;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that name a model to score with. */
public final class ServedModel {
    /** A saved model or a version, with the spec that it was trained with. */
    public record Loaded(
            Spec spec, ModelView values, @Nullable Model saved) {
        public void forEachRow(String table, ModelView.RowConsumer consumer) throws IOException {
            if (saved != null) {
                saved.forEachRow(table, consumer);
            } else {
                ((ModelVersion) values).forEachRow(table, consumer);
            }
        }
    }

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

    @Option(names = "--jar", paramLabel = "FILE", description = "The jar with the model's own net. May be repeated.")
    private List<Path> jars = new ArrayList<>();

    public String directory() {
        return directory;
    }

    public Loaded load(PrintWriter err) throws IOException {
        if (!jars.isEmpty()) {
            UserJars.load(jars);
        }
        return load(directory, version, err);
    }

    static Loaded load(String directory, @Nullable Long version, PrintWriter err) throws IOException {
        if (version != null
                || (!Models.exists(directory) && !Models.versions(directory).isEmpty())) {
            ModelVersion published =
                    version == null ? Models.openVersion(directory) : Models.openVersion(directory, version);
            err.println("Scoring with version " + published.number() + ".");
            return new Loaded(Spec.ofModel(published.properties()), published, null);
        }
        Model saved = Models.open(directory);
        return new Loaded(Spec.ofModel(saved.properties()), saved.fittingView(), saved);
    }
}
