package dev.flinkps.cli;

import dev.flinkps.data.BadInputException;
import dev.flinkps.data.Dataset;
import dev.flinkps.ml.data.Labels;
import dev.flinkps.ml.data.LibSvm;
import dev.flinkps.ml.data.SparseExample;
import java.io.File;
import java.io.IOException;
import java.util.Locale;
import java.util.Map;
import picocli.CommandLine.Option;

/** How a command reads LIBSVM files. */
final class DataOptions {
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
        for (byte[] position : data.share(0, 1)) {
            try (Dataset.Reader<SparseExample> reader = data.open(position, (name, sum, count) -> {})) {
                if (reader.next() != null) {
                    return data;
                }
            }
        }
        throw new BadInputException(
                location + " holds only bad lines. Leave out --on-bad-line skip to see what is wrong with them.");
    }
}
