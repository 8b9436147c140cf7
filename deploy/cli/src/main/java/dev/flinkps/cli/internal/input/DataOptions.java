package dev.flinkps.cli.internal.input;

import dev.flinkps.cli.internal.terminal.Require;
import dev.flinkps.data.BadInputException;
import dev.flinkps.data.Dataset;
import dev.flinkps.flink.KafkaTopic;
import dev.flinkps.ml.data.ExampleFiles;
import dev.flinkps.ml.data.RecordFormat;
import dev.flinkps.ml.data.SparseExample;
import dev.flinkps.ml.learn.ModelKind;
import java.io.File;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Where a command's examples are, and how it reads them. */
public final class DataOptions {
    private static final int SAMPLE_SIZE = 1000;

    private static final int SAMPLE_FEATURES = 1_000_000;

    public enum OnBadLine {
        FAIL,
        SKIP
    }

    public enum Split {
        BYTES,
        RECORDS,
        EVENLY
    }

    @Option(
            names = "--data",
            required = true,
            paramLabel = "PATH",
            description =
                    "A file, plain or compressed, or a folder of them; for train also kafka://HOST:PORT/TOPIC. Records may be up to 16 MiB.")
    public String path = "";

    @Option(
            names = "--on-bad-line",
            paramLabel = "fail|skip",
            description = "In files: stop at a bad line (the default), or count and skip it.")
    public OnBadLine onBadLine = OnBadLine.FAIL;

    @Option(
            names = "--split",
            paramLabel = "bytes|records|evenly",
            description =
                    "How the workers of train share a file of 64 MiB or more: by byte ranges (the default), or record by record, which gives the same model however the file was saved. With evenly, the default for files that are sorted by their label, all workers also share each small file.")
    public @Nullable Split split;

    /** Hears what may be a mistake in the data. */
    public Consumer<String> warnings = warning -> {};

    @Mixin
    public FormatOptions format = new FormatOptions();

    /** The options as a user would type them from any directory. */
    public Map<String, String> asOptions(RecordFormat resolved) {
        Map<String, String> options = new TreeMap<>(Map.of(
                "--data", absolute(path), "--on-bad-line", onBadLine.name().toLowerCase(Locale.ROOT)));
        options.put("--split", (split == null ? Split.RECORDS : split).name().toLowerCase(Locale.ROOT));
        options.putAll(resolved.properties());
        return options;
    }

    public ExampleFiles open(String location, RecordFormat recordFormat) throws IOException {
        return checked(location, list(location, recordFormat));
    }

    public void warn(String warning) {
        warnings.accept(warning);
    }

    public ExampleFiles checked(String location, ExampleFiles data) throws IOException {
        // A file in another format fails here, before Flink starts.
        if (firstExamples(data, 1).isEmpty()) {
            throw new BadInputException(location
                    + (onBadLine == OnBadLine.SKIP
                            ? " holds only bad lines. Leave out --on-bad-line skip to see what is wrong with them."
                            : " is empty: it holds no examples."));
        }
        return data;
    }

    public static String absolute(String location) {
        return new File(location).exists() ? new File(location).getAbsolutePath() : location;
    }

    /** Also reads every line, since a bad one must not surface only after hours of training. */
    public ExampleFiles openWhole(String location, RecordFormat recordFormat) throws IOException {
        ExampleFiles files =
                open(location, format.formatBeside(location, path, recordFormat).withOptionalWeights());
        files.verify(warnings);
        return files;
    }

    /** The format of the training data. Classes that are not given are those of the earlier run, if there is one. */
    public RecordFormat trainingFormat(ModelKind kind, boolean stream, Map<String, String> properties)
            throws IOException {
        RecordFormat records = format.formatAfter(path, kind, properties);
        format.warnOfUnused(records, warnings);
        if (kind != ModelKind.SOFTMAX) {
            Require.that(
                    records.classes().isEmpty(),
                    "--classes is for softmax. Name the positive one of two classes with --positive.");
            return records;
        }
        String earlier = properties.get("--classes");
        if (earlier != null) {
            RecordFormat continued = records.with("classes", earlier);
            Require.that(
                    records.classes().isEmpty() || records.classes().equals(continued.classes()),
                    "--warm-start has the classes " + earlier + ", which cannot change.");
            return continued;
        }
        Require.that(!stream || !records.classes().isEmpty(), "On a stream, softmax needs --classes.");
        return records;
    }

    public ExampleFiles list(String location, RecordFormat recordFormat) throws IOException {
        Require.that(!KafkaTopic.isNamedBy(location), location + " is a stream, and files are needed here.");
        ExampleFiles files = ExampleFiles.at(location, recordFormat);
        files = split == Split.BYTES || split == Split.EVENLY ? files.splitByBytes() : files;
        files = split == Split.EVENLY ? files.sharedEvenly() : files;
        return onBadLine == OnBadLine.SKIP ? files.skippingBadLines() : files;
    }

    public static List<SparseExample> firstExamples(ExampleFiles data) throws IOException {
        return firstExamples(data, SAMPLE_SIZE);
    }

    private static List<SparseExample> firstExamples(ExampleFiles data, int most) throws IOException {
        List<SparseExample> examples = new ArrayList<>();
        long features = 0;
        for (byte[] position : data.share(0, 1, 0)) {
            try (Dataset.Reader<SparseExample> reader = data.open(position, (name, sum, count) -> {})) {
                for (SparseExample example = reader.next(); example != null; example = reader.next()) {
                    examples.add(example);
                    features += example.size();
                    if (examples.size() == most || features > SAMPLE_FEATURES) {
                        return examples;
                    }
                }
            }
        }
        return examples;
    }
}
