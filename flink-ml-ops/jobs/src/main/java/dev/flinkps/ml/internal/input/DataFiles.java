package dev.flinkps.ml.internal.input;

import static dev.flinkps.ml.settings.InputSettings.DATA;
import static dev.flinkps.ml.settings.InputSettings.ON_BAD_LINE;
import static dev.flinkps.ml.settings.InputSettings.SPLIT;

import dev.flinkps.data.Dataset;
import dev.flinkps.flink.KafkaTopic;
import dev.flinkps.ml.data.ExampleFiles;
import dev.flinkps.ml.data.RecordFormat;
import dev.flinkps.ml.data.SparseExample;
import dev.flinkps.ml.internal.given.Require;
import dev.flinkps.ml.settings.InputSettings;
import dev.flinkps.ml.spec.ColumnSettings;
import dev.flinkps.ml.spec.Setting;
import dev.flinkps.ml.spec.Spec;
import java.io.IOException;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Opens files as a spec says.
 *
 * @param warnings hears what may be a mistake in the data
 */
public record DataFiles(Spec spec, Consumer<String> warnings) {
    /** What a command needs to be told about files that it scores. */
    public static final List<Setting<?>> SETTINGS = Stream.concat(
                    Stream.of(DATA, ON_BAD_LINE, SPLIT), ColumnSettings.ALL.stream())
            .toList();

    public String path() {
        return spec.get(DATA);
    }

    public boolean skipsBadLines() {
        return spec.get(ON_BAD_LINE).equals("skip");
    }

    /** The format of the data, to be scored by a model with that spec. */
    public RecordFormat formatFor(Spec model) throws IOException {
        return new FormatChoice(spec).forScoring(path(), model);
    }

    public ExampleFiles open(RecordFormat format) throws IOException {
        return checked(path(), list(path(), format));
    }

    /** A run's other data, such as its test set. Every line is read, since a bad one must not surface only after hours of training. */
    public ExampleFiles openWhole(String location, RecordFormat training) throws IOException {
        RecordFormat format =
                FormatChoice.beside(location, spec.find(DATA), training).withOptionalWeights();
        ExampleFiles files = checked(location, list(location, format));
        files.verify(warnings);
        return files;
    }

    public ExampleFiles list(String location, RecordFormat format) throws IOException {
        Require.that(!KafkaTopic.isNamedBy(location), location + " is a stream, and files are needed here.");
        InputSettings.Split split = spec.find(SPLIT).orElse(InputSettings.Split.RECORDS);
        ExampleFiles files = ExampleFiles.at(location, format);
        files = split == InputSettings.Split.RECORDS ? files : files.splitByBytes();
        files = split == InputSettings.Split.EVENLY ? files.sharedEvenly() : files;
        return skipsBadLines() ? files.skippingBadLines() : files;
    }

    /** A file in another format fails here, before Flink starts. */
    public ExampleFiles checked(String location, ExampleFiles files) throws IOException {
        Require.that(
                anyMatch(files, example -> true),
                location
                        + (skipsBadLines()
                                ? " holds only bad lines. Leave out `on-bad-line skip` to see what is wrong with them."
                                : " is empty: it holds no examples."));
        return files;
    }

    /** Reads only as far as the first match. */
    public static boolean anyMatch(Dataset<SparseExample> data, Predicate<SparseExample> test) throws IOException {
        for (byte[] position : data.share(0, 1, 0)) {
            try (Dataset.Reader<SparseExample> reader = data.open(position, (name, sum, count) -> {})) {
                for (SparseExample example = reader.next(); example != null; example = reader.next()) {
                    if (test.test(example)) {
                        return true;
                    }
                }
            }
        }
        return false;
    }
}
