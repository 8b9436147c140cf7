package dev.flinkps.ml.internal.parser;

import static dev.flinkps.ml.spec.ColumnSettings.CLASSES;
import static dev.flinkps.ml.spec.ColumnSettings.COLUMNS;
import static dev.flinkps.ml.spec.ColumnSettings.DECIMAL;
import static dev.flinkps.ml.spec.ColumnSettings.FORMAT;
import static dev.flinkps.ml.spec.ColumnSettings.ID_SPELLING;
import static dev.flinkps.ml.spec.ColumnSettings.LABEL;
import static dev.flinkps.ml.spec.ColumnSettings.POSITIVE;
import static dev.flinkps.ml.spec.ColumnSettings.SEPARATOR;
import static dev.flinkps.ml.spec.ColumnSettings.WEIGHT;

import dev.flinkps.data.BadInputException;
import dev.flinkps.ml.spec.ColumnSettings;
import dev.flinkps.ml.spec.Setting;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/** The table of formats. A constant's name, in lower case and with hyphens, is the word for it in {@code ColumnSettings.FORMAT}. */
@SuppressWarnings("ImmutableEnumChecker") // The lists are immutable, and the functions have no state.
public enum FormatKind {
    CSV(TableParser::csv, ColumnSettings.ALL, "csv", "tsv"),
    CRITEO(TableParser::csv, ColumnSettings.ALL),
    JSON(
            format -> format.schema().isPresent() ? TableParser.json(format, Map.of()) : new UntypedJson(format),
            ColumnSettings.ALL,
            "json",
            "jsonl",
            "ndjson"),
    /** These two reach a parser as the JSON of their rows. */
    AVRO(FormatKind::ofJson, ColumnSettings.ALL, "avro"),
    PROTOBUF(FormatKind::ofJson, ColumnSettings.ALL),
    DEBEZIUM_JSON(FormatKind::ofJson, ColumnSettings.ALL),
    PARQUET(FormatKind::onlyInFiles, ColumnSettings.ALL, "parquet"),
    LIBSVM(LibSvmParser::new, List.of(POSITIVE, CLASSES, WEIGHT), "svm", "libsvm"),
    LIBFFM(LibSvmParser::new, List.of(POSITIVE, CLASSES), "ffm", "libffm"),
    VW(VwParser::new, List.of(POSITIVE, CLASSES), "vw"),
    RATINGS(RatingsParser::new, List.of(LABEL, COLUMNS, WEIGHT, SEPARATOR, DECIMAL, ID_SPELLING));

    private final Function<Format, RecordParser> parser;
    private final List<Setting<?>> settings;
    private final List<String> extensions;

    /** The parser is for records that stand alone. A format that takes all settings is a table. */
    FormatKind(Function<Format, RecordParser> parser, List<Setting<?>> settings, String... extensions) {
        this.parser = parser;
        this.settings = settings;
        this.extensions = List.of(extensions);
    }

    public static Optional<FormatKind> ofExtension(String extension) {
        return Arrays.stream(values())
                .filter(kind -> kind.extensions.contains(extension))
                .findAny();
    }

    private static RecordParser ofJson(Format format) {
        return TableParser.json(format, Map.of());
    }

    /** Whether its parser takes JSON objects. */
    public boolean isJson() {
        return this == JSON || this == AVRO || this == PROTOBUF || this == DEBEZIUM_JSON;
    }

    private static RecordParser onlyInFiles(Format format) {
        throw new BadInputException("Parquet comes in files, and not as single records.");
    }

    public RecordParser parser(Format format) {
        return parser.apply(format);
    }

    boolean takes(Setting<?> setting) {
        return setting.equals(FORMAT) || settings.contains(setting);
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
}
