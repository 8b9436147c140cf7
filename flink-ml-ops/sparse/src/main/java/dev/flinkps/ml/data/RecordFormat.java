package dev.flinkps.ml.data;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.flinkps.data.BadInputException;
import java.io.Serializable;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/**
 * How records become examples. In CSV and JSON, names become keys with no vocabulary: a number in column {@code c} has
 * the key {@code Keys.of("c")}, and a text {@code t} the key {@code Keys.of("c=t")}, with {@code c} in lower case.
 * Immutable: each setting returns a new format.
 */
public final class RecordFormat implements Serializable {
    private static final long serialVersionUID = 1L;

    /** The names of all {@link #settings}. */
    public static final List<String> SETTINGS = List.of(
            "format", "label", "positive", "columns", "categorical", "ignore", "id", "separator", "decimal", "numbers");

    private static final Map<String, String> CHOICES =
            Map.of("format", "libsvm|csv|json|criteo", "decimal", "point|comma", "numbers", "bins|raw");

    private final TreeMap<String, String> settings;
    private final Labels labels;

    private RecordFormat(Map<String, String> settings, Labels labels) {
        this.settings = new TreeMap<>(settings);
        this.labels = labels;
    }

    /** {@code label index:value index:value ...}, with the indices as keys. */
    public static RecordFormat libSvm() {
        return of(Map.of());
    }

    /** Cells between commas, semicolons, tabs or bars. A file's header names the columns. */
    public static RecordFormat csv() {
        return of(Map.of("format", "csv"));
    }

    /** One object for each record. Nested names are joined with dots. */
    public static RecordFormat jsonLines() {
        return of(Map.of("format", "json"));
    }

    /** Criteo's click logs: a label, 13 numbers and 26 categories, between tabs. */
    public static RecordFormat criteo() {
        return of(Map.of("format", "criteo"));
    }

    /** The format that has these {@link #settings}, for binary labels. */
    public static RecordFormat of(Map<String, String> settings) {
        RecordFormat format = new RecordFormat(Map.of("format", "libsvm"), Labels.BINARY)
                .with("format", settings.getOrDefault("format", "libsvm"));
        for (Map.Entry<String, String> setting : settings.entrySet()) {
            format = format.with(setting.getKey(), setting.getValue());
        }
        return format;
    }

    /**
     * Changes a setting of CSV or JSON. A column is given by its name, in any case, or by its position from 1. Lists are
     * separated by commas.
     *
     * <ul>
     *   <li>{@code label}: its column; by default the one named label, class, target, y or click
     *   <li>{@code positive}: the label that means 1, where all others mean 0
     *   <li>{@code columns}: the names, for CSV without a header
     *   <li>{@code categorical}: columns whose numbers are names, such as postcodes
     *   <li>{@code ignore}: columns to leave out
     *   <li>{@code id}: the column that identifies an example
     *   <li>{@code separator} (a character, or tab) and {@code decimal} (point or comma): otherwise detected
     *   <li>{@code numbers}: {@code bins}, the default, gives a number's signed logarithm and two features for its
     *       magnitude, which works at any scale; {@code raw} gives the number
     * </ul>
     */
    public RecordFormat with(String setting, String value) {
        if (!SETTINGS.contains(setting)) {
            throw new BadInputException("A format has no setting " + setting + ", only " + SETTINGS + ".");
        }
        String allowed = setting.equals("separator") ? "tab|[^\"]" : CHOICES.getOrDefault(setting, ".+");
        String chosen = CHOICES.containsKey(setting) ? value.toLowerCase(Locale.ROOT) : value;
        if (!chosen.matches(allowed)) {
            throw new BadInputException("The " + setting + " cannot be " + BadLine.quoted(value)
                    + (CHOICES.containsKey(setting) ? ": choose one of " + allowed + "." : "."));
        }
        if (!setting.equals("format") && kind().equals("libsvm")) {
            throw new BadInputException("The setting " + setting + " is for CSV and JSON, but the format is libsvm.");
        }
        RecordFormat copy = new RecordFormat(settings, labels);
        copy.settings.put(setting, chosen);
        return copy;
    }

    public RecordFormat withLabels(Labels labels) {
        return new RecordFormat(settings, labels);
    }

    /** What was set, by name. Store it with a model, to read the same features when scoring. */
    public Map<String, String> settings() {
        return Collections.unmodifiableMap(settings);
    }

    /**
     * Reads one record that stands alone.
     *
     * @return empty for a blank record, a comment or a header
     * @throws BadInputException with the reason, for a bad record
     */
    public Optional<SparseExample> parse(String record) {
        byte[] bytes = record.strip().isEmpty()
                ? new byte[0]
                : record.replaceFirst("[\\r\\n]+$", "").getBytes(UTF_8);
        try {
            RecordParser parser = parser();
            return parser.isEmpty(bytes, 0, bytes.length)
                    ? Optional.empty()
                    : Optional.ofNullable(parser.parse(bytes, 0, bytes.length));
        } catch (BadLine e) {
            throw new BadInputException("The record is bad: " + e.getMessage() + ".", e);
        }
    }

    String kind() {
        return requireNonNull(settings.get("format"));
    }

    Labels labels() {
        return labels;
    }

    Optional<String> get(String setting) {
        return Optional.ofNullable(settings.get(setting));
    }

    List<String> names(String setting) {
        return get(setting).stream()
                .flatMap(list -> Arrays.stream(list.split(",", -1)))
                .map(NamedFeatures::normalized)
                .toList();
    }

    /** For records that stand alone, with no header before them. */
    RecordParser parser() {
        return switch (kind()) {
            case "libsvm" -> new LibSvmParser(labels);
            case "json" -> new JsonRecordParser(this);
            default -> CsvParser.withoutHeader(this);
        };
    }
}
