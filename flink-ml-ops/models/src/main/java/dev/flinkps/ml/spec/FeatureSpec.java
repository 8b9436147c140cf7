package dev.flinkps.ml.spec;

import java.io.Serializable;
import java.time.Duration;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * A column that is computed from earlier events, as the setting {@code features} describes it. Immutable.
 *
 * @param entries what is said of it, by the {@link #KEYS}
 */
public record FeatureSpec(String name, Map<String, String> entries) implements Serializable {
    /** What a feature computes. */
    public enum Kind {
        /** How many events there were: all records, or those in which a column is true. */
        COUNT,
        /** The sum of a column's numbers. */
        SUM,
        /** The share of the records in which a column is true. */
        RATE,
        /** The latest values of a column. */
        LAST;

        String key() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    /**
     * Which events count.
     *
     * @param comparison one of =, !=, &lt;, &lt;=, &gt; and &gt;=, or empty if the column must be true
     */
    public record Condition(String column, String comparison, String value) {}

    public static final List<String> KEYS =
            List.of("count", "sum", "rate", "last", "of", "by", "where", "half-life", "within");

    /** The most that a spec may have. */
    public static final int MOST_FEATURES = 64;

    /** The most last values that may be kept for one key, over all features. */
    public static final int MOST_VALUES = 1000;

    /** What {@code count} takes in place of a column, to count every record. */
    public static final String ROWS = "rows";

    private static final String NONE = "none";
    private static final Pattern CONDITION = Pattern.compile("([^=!<>]+)(?:(==?|!=|<=?|>=?)([^=!<>].*))?");

    /** It would otherwise be taken for a text that no cell has. */
    private static final Pattern COMPOUND = Pattern.compile("(?i)\\s(and|or)\\s|[|&,]|[=<>][^=<>]+[=<>]");

    static final ValueType<List<FeatureSpec>> LIST = new ValueType<>(
            "NAME,KEY=VALUE...", ValueType.Form.NAMED, List.of(), FeatureSpec::parse, FeatureSpec::print);

    public FeatureSpec {
        entries = Collections.unmodifiableMap(new TreeMap<>(entries));
    }

    public Kind kind() {
        return kinds().get(0);
    }

    private List<Kind> kinds() {
        return Arrays.stream(Kind.values())
                .filter(kind -> entries.containsKey(kind.key()))
                .toList();
    }

    /** The column or the label that it counts, sums or keeps. Empty for a count of all records. */
    public Optional<String> column() {
        return Optional.ofNullable(entries.get(kind() == Kind.LAST ? "of" : kind().key()))
                .filter(column -> kind() != Kind.COUNT || !column.equalsIgnoreCase(ROWS));
    }

    /** The columns whose values are its key. */
    public List<String> by() {
        return Arrays.stream(entries.getOrDefault("by", "").split("[,:]", -1))
                .map(String::strip)
                .toList();
    }

    /** How many last values it keeps, and otherwise 0. */
    public int length() {
        return value("last", ValueType.count(1, MOST_VALUES)).orElse(0);
    }

    public Optional<Condition> where() {
        return Optional.ofNullable(entries.get("where")).map(text -> {
            Matcher parts = CONDITION.matcher(text);
            require(
                    parts.matches()
                            && !COMPOUND.matcher(text.replaceFirst("(['\"]).*\\1$", ""))
                                    .find(),
                    "whose \"where\" must be one column, or one comparison such as tab=1 or price>10. Put a value with such signs or words between quotes.");
            return parts.group(2) == null
                    ? new Condition(text, "", "")
                    : new Condition(
                            parts.group(1).strip(),
                            parts.group(2).replace("==", "="),
                            parts.group(3).strip().replaceFirst("^(['\"])(.*)\\1$", "$2"));
        });
    }

    /** Empty if its events never lose weight. */
    public Optional<Duration> halfLife() {
        return value("half-life", Spans.TYPE);
    }

    /** For how long a last value is kept. Empty if it stays until newer ones replace it. */
    public Optional<Duration> within() {
        return value("within", Spans.TYPE);
    }

    private <T> Optional<T> value(String key, ValueType<T> type) {
        return NamedEntries.valueOf(key, entries, type, startOfRefusal());
    }

    private String startOfRefusal() {
        return "has \"" + name + "\", ";
    }

    private static List<FeatureSpec> parse(String text) {
        if (text.strip().equalsIgnoreCase(NONE)) {
            return List.of();
        }
        List<FeatureSpec> features = NamedEntries.parse(text, KEYS).entrySet().stream()
                .map(named -> new FeatureSpec(named.getKey(), named.getValue()).checked())
                .toList();
        NamedEntries.require(
                features.size() <= MOST_FEATURES, "has more than the limit of " + MOST_FEATURES + " features.");
        features.stream()
                .collect(Collectors.groupingBy(
                        feature -> feature.by().stream()
                                .map(name -> name.toLowerCase(Locale.ROOT))
                                .sorted()
                                .toList(),
                        Collectors.summingInt(FeatureSpec::length)))
                .forEach((by, values) -> NamedEntries.require(
                        values <= MOST_VALUES,
                        "keeps more than the limit of " + MOST_VALUES + " last values by " + String.join(", ", by)
                                + "."));
        return features;
    }

    private FeatureSpec checked() {
        require(
                name.chars().noneMatch(sign -> sign == ',' || sign == ':'),
                "whose name may have neither a comma nor a colon.");
        require(kinds().size() == 1, "which needs one of count, sum, rate and last.");
        require(!by().contains(""), "which needs \"by\", with one column or several.");
        boolean isList = length() > 0;
        require(
                isList == entries.containsKey("of"),
                isList ? "which needs \"of\", with the column to keep." : "but \"of\" goes only with \"last\".");
        require(
                halfLife().isEmpty() || !isList,
                "but last values have no half-life. Give \"within\" to drop old ones.");
        require(within().isEmpty() || isList, "but \"within\" goes only with \"last\". Give a half-life.");
        var unused = where();
        return this;
    }

    private void require(boolean holds, String problem) {
        NamedEntries.require(holds, startOfRefusal() + problem);
    }

    private static String print(List<FeatureSpec> features) {
        Map<String, Map<String, String>> all = new LinkedHashMap<>();
        features.forEach(feature -> NamedEntries.require(
                all.put(feature.name, feature.entries) == null, "Two features are called \"" + feature.name + "\"."));
        return features.isEmpty() ? NONE : NamedEntries.print(all);
    }
}
