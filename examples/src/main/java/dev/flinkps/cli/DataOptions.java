package dev.flinkps.cli;

import dev.flinkps.data.Dataset;
import dev.flinkps.ml.data.Labels;
import dev.flinkps.ml.data.LibSvm;
import dev.flinkps.ml.data.SparseExample;
import java.io.File;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import picocli.CommandLine.Option;

/** How a command reads LIBSVM files. */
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
            description = "A LIBSVM file, plain or gzip, or a folder of them. Lines may be up to 16 MiB.")
    String path = "";

    @Option(
            names = "--on-bad-line",
            paramLabel = "fail|skip",
            description = "Stop at a bad line (the default), or count and skip it.")
    OnBadLine onBadLine = OnBadLine.FAIL;

    /** The options as a user would type them from any directory. */
    Map<String, String> asOptions() {
        String absolute = new File(path).exists() ? new File(path).getAbsolutePath() : path;
        return Map.of("--data", absolute, "--on-bad-line", onBadLine.name().toLowerCase(Locale.ROOT));
    }

    LibSvm open(String location, Labels labels) throws IOException {
        LibSvm files = LibSvm.at(location, labels);
        LibSvm data = onBadLine == OnBadLine.SKIP ? files.skippingBadLines() : files;
        // A file in another format fails here, before Flink starts.
        Require.that(
                !firstExamples(data).isEmpty(),
                location + " holds only bad lines. Leave out --on-bad-line skip to see what is wrong with them.");
        return data;
    }

    static double featuresPerExample(LibSvm data) throws IOException {
        return firstExamples(data).stream()
                .mapToInt(SparseExample::size)
                .average()
                .orElse(0);
    }

    private static List<SparseExample> firstExamples(LibSvm data) throws IOException {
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
