package dev.flinkps.cli.internal.generate;

import java.util.Locale;

/** What {@code generate} can write. */
public enum LogFormat {
    LIBSVM,
    CSV,
    CRITEO,
    VW,
    JSON;

    public static LogFormat byExtension(String file) {
        String name = file.toLowerCase(Locale.ROOT).replaceFirst("\\.gz$", "");
        return switch (name.substring(Math.max(0, name.lastIndexOf('.')))) {
            case ".csv" -> CSV;
            case ".tsv" -> CRITEO;
            case ".json", ".jsonl" -> JSON;
            case ".vw" -> VW;
            default -> LIBSVM;
        };
    }
}
