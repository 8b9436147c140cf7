package dev.flinkps.cli;

import dev.flinkps.flink.Models;
import dev.flinkps.ml.data.ExampleFiles;
import dev.flinkps.ml.linear.LogisticModel;
import dev.flinkps.model.Model;
import dev.flinkps.publish.ModelVersion;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.OptionalLong;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "predict",
        description =
                "Print the probability of label 1 for each example, in input order. Labels may be missing. Nothing is printed unless all of the input could be read.")
final class PredictCommand implements Callable<Integer> {
    @Option(
            names = "--model-dir",
            required = true,
            paramLabel = "DIR",
            description = "A model that train saved, or a directory that it published to.")
    private String modelDirectory = "";

    @Option(
            names = "--version",
            paramLabel = "N",
            description = "A published version (default: the newest that passed its gate).")
    private @Nullable Long version;

    @Mixin
    private DataOptions data = new DataOptions();

    @Mixin
    private Terminal terminal = new Terminal();

    @Override
    public Integer call() throws IOException {
        Map<String, String> properties;
        LogisticModel model;
        if (version != null
                || (!Models.exists(modelDirectory)
                        && !Models.versions(modelDirectory).isEmpty())) {
            ModelVersion published = Models.openVersion(
                    modelDirectory, version == null ? OptionalLong.empty() : OptionalLong.of(version));
            terminal.err().println("Scoring with version " + published.number() + ".");
            properties = published.properties();
            model = LogisticModel.of(published);
        } else {
            Model saved = Models.open(modelDirectory);
            properties = saved.properties();
            model = LogisticModel.load(saved);
        }
        ExampleFiles examples = data.open(data.path, data.format.formatFor(data.path, properties));
        try (ScratchDirectory scratch = new ScratchDirectory()) {
            Path spool = scratch.path().resolve("predictions");
            try (PrintWriter lines = new PrintWriter(Files.newBufferedWriter(spool))) {
                long badLines = examples.forEach(example -> lines.println((float) model.probability(example)));
                if (lines.checkError()) {
                    throw new IOException(spool + " could not be written");
                }
                if (badLines > 0) {
                    terminal.err().println("Bad lines skipped, which have no prediction: " + badLines);
                }
            }
            try (BufferedReader lines = Files.newBufferedReader(spool)) {
                lines.transferTo(terminal.out());
            }
        }
        return 0;
    }
}
