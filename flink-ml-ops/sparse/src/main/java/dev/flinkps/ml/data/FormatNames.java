package dev.flinkps.ml.data;

import java.io.IOException;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/** Tells a format from a file's name. */
final class FormatNames {
    private static final Map<String, String> BY_EXTENSION = Map.of(
            "csv", "csv", "tsv", "csv", "json", "json", "jsonl", "json", "ndjson", "json", "svm", "libsvm", "libsvm",
            "libsvm", "vw", "vw", "ffm", "libffm", "libffm", "libffm");

    private FormatNames() {}

    /** Parquet shows by its content, as Hive's files have no extension. */
    static Optional<String> of(InputFiles files) throws IOException {
        if (files.count() == 0) {
            return Optional.empty();
        }
        if (files.isParquet(0)) {
            return Optional.of("parquet");
        }
        String name = files.name(0).toLowerCase(Locale.ROOT).replaceFirst("\\.(gz|bz2|xz|zstd?)$", "");
        return name.endsWith(".parquet")
                ? Optional.of("parquet")
                : Optional.ofNullable(BY_EXTENSION.get(name.substring(name.lastIndexOf('.') + 1)))
                        .filter(unused -> name.contains("."));
    }
}
