package dev.flinkps.cli.internal.score;

import dev.flinkps.cli.internal.files.UserJars;
import dev.flinkps.flink.Lookups;
import dev.flinkps.flink.Models;
import dev.flinkps.ml.data.ExampleFiles;
import dev.flinkps.ml.internal.given.Require;
import dev.flinkps.ml.internal.job.FeatureTables;
import dev.flinkps.ml.internal.job.FileEvents;
import dev.flinkps.ml.internal.retrieve.NamedItem;
import dev.flinkps.ml.score.Features;
import dev.flinkps.ml.spec.Spec;
import dev.flinkps.model.Model;
import dev.flinkps.publish.LookupTable;
import dev.flinkps.publish.ModelVersion;
import dev.flinkps.publish.ModelView;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that name a model to score with. */
public final class ServedModel {
    /** A saved model or a version, with the spec that it was trained with. */
    public record Loaded(
            Spec spec, ModelView values, @Nullable Model saved, String directory) {
        /** The folder of its features from events, if it has any. */
        private Optional<String> table() {
            return Features.tableOf(spec, values).map(name -> directory + "/" + name);
        }

        /** Those features as they are now. */
        public Optional<Features> features() throws IOException {
            return table().isEmpty()
                    ? Optional.empty()
                    : Optional.of(Features.in(FeatureTables.openWhole(table().get())));
        }

        /** The table with the names of its items, if it has one. */
        Optional<LookupTable> items() throws IOException {
            Optional<String> name = NamedItem.tableOf(spec, values);
            return name.isEmpty()
                    ? Optional.empty()
                    : Optional.of(Lookups.open(directory + "/" + name.get()))
                            .filter(items -> items.time().isPresent());
        }

        /** The same files, whose records get the features as serving would have seen them, one step after the other. */
        ExampleFiles rolledForward(ExampleFiles files, Consumer<String> warnings) throws IOException {
            return table().isEmpty() ? files : FileEvents.rolledForward(files, spec, table().get(), warnings);
        }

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
            return new Loaded(Spec.ofModel(published.properties()), published, null, directory);
        }
        Model saved = Models.open(directory);
        return new Loaded(Spec.ofModel(saved.properties()), saved.fittingView(), saved, directory);
    }

    /** Refuses scores that rest on events after their records. */
    static void requireNoFuture(Optional<Features> features) {
        Require.that(
                features.stream().allMatch(used -> used.outdatedRecords() == 0),
                "Some records are older than the latest events of their keys, so their features may hold their own labels. To judge a model on the past, use evaluate. To score as of now, remove the column of times from the file.");
    }
}
