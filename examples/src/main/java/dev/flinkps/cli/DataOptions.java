package dev.flinkps.cli;

import dev.flinkps.data.BadInputException;
import dev.flinkps.data.Dataset;
import dev.flinkps.flink.KafkaTopic;
import dev.flinkps.ml.data.ExampleFiles;
import dev.flinkps.ml.data.RecordFormat;
import dev.flinkps.ml.data.SparseExample;
import java.io.File;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Where a command's examples are, and how it reads them. */
final class DataOptions {
    private static final int SAMPLE_SIZE = 100;

    enum OnBadLine {
        FAIL,
        SKIP
    }

    @Option(
            names = "--data",
            required = true,
            paramLabel = "PATH",
            description =
                    "A file, plain or gzip, or a folder of them; for train also kafka://HOST:PORT/TOPIC. Records may be up to 16 MiB.")
    String path = "";

    @Option(
            names = "--on-bad-line",
            paramLabel = "fail|skip",
            description = "In files: stop at a bad line (the default), or count and skip it.")
    OnBadLine onBadLine = OnBadLine.FAIL;

    @Mixin
    FormatOptions format = new FormatOptions();

    /** The options as a user would type them from any directory. */
    Map<String, String> asOptions(RecordFormat resolved) {
        Map<String, String> options = new TreeMap<>(Map.of(
                "--data",
                new File(path).exists() ? new File(path).getAbsolutePath() : path,
                "--on-bad-line",
                onBadLine.name().toLowerCase(Locale.ROOT)));
        resolved.settings().forEach((name, value) -> options.put("--" + name, value));
        return options;
    }

    ExampleFiles open(String location, RecordFormat recordFormat) throws IOException {
        Require.that(!KafkaTopic.isNamedBy(location), location + " is a stream, and files are needed here.");
        ExampleFiles files = ExampleFiles.at(location, recordFormat);
        ExampleFiles data = onBadLine == OnBadLine.SKIP ? files.skippingBadLines() : files;
        // A file in another format fails here, before Flink starts.
        if (firstExamples(data).isEmpty()) {
            throw new BadInputException(location
                    + (onBadLine == OnBadLine.SKIP
                            ? " holds only bad lines. Leave out --on-bad-line skip to see what is wrong with them."
                            : " is empty: it holds no examples."));
        }
        return data;
    }

    static double featuresPerExample(ExampleFiles data) throws IOException {
        return firstExamples(data).stream()
                .mapToInt(SparseExample::size)
                .average()
                .orElse(0);
    }

    private static List<SparseExample> firstExamples(ExampleFiles data) throws IOException {
        List<SparseExample> examples = new ArrayList<>();
        for (byte[] position : data.share(0, 1)) {
            try (Dataset.Reader<SparseExample> reader = data.open(position, (name, sum, count) -> {})) {
                for (SparseExample example = reader.next(); example != null; example = reader.next()) {
                    examples.add(example);
                    if (examples.size() == SAMPLE_SIZE) {
                        return examples;
                    }
                }
            }
        }
        return examples;
    }
}
