package dev.flinkps.ml.spec;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/**
 * One of a model's named outputs, as the setting {@code heads} describes it. Immutable.
 *
 * @param entries what is said of it, by the {@link #KEYS}
 */
public record HeadSpec(String name, Map<String, String> entries) implements Serializable {
    /** What a head's labels are. */
    public enum Kind {
        /** 1 or 0. It predicts the probability of 1. */
        BINARY,
        /** Any number. It predicts their mean. */
        NUMBER,
        /** One of the head's classes. It predicts the most likely one. */
        CLASS,
        /** 0, or a size above 0. It predicts the chance of a size times that size. */
        AMOUNT;

        /** Whether it predicts the chance of a label above 0. */
        public boolean hasChance() {
            return this == BINARY || this == AMOUNT;
        }
    }

    public static final List<String> KEYS =
            List.of("label", "kind", "weight", "given", "positive", "classes", "dropped");

    /** The most that a model may have. */
    public static final int MOST_HEADS = 16;

    /** The most that one head may have, since each takes a weight in every row. */
    public static final int MOST_CLASSES = 32;

    private static final ValueType<Kind> KINDS = ValueType.constant(Kind.class);

    static final ValueType<List<HeadSpec>> LIST =
            new ValueType<>("NAME[,KEY=VALUE...]", ValueType.Form.NAMED, List.of(), HeadSpec::parse, HeadSpec::print);

    public HeadSpec {
        entries = Collections.unmodifiableMap(new TreeMap<>(entries));
    }

    /** A head whose label is in the column of its name, with the weight 1. */
    public static HeadSpec of(String name, Kind kind) {
        return new HeadSpec(name, Map.of()).withKind(kind);
    }

    /** With a value for one of the {@link #KEYS}, as a spec's file would give it. */
    public HeadSpec with(String key, String value) {
        Map<String, String> more = new TreeMap<>(entries);
        more.put(key, value);
        return new HeadSpec(name, more);
    }

    public HeadSpec withKind(Kind kind) {
        return with("kind", KINDS.printer().apply(kind));
    }

    /** The column of its label. */
    public String label() {
        return entries.getOrDefault("label", name);
    }

    /** Empty while neither the spec nor the data has shown it. */
    public Optional<Kind> kind() {
        return value("kind", KINDS)
                .or(() -> Optional.of(Kind.CLASS).filter(unused -> entries.containsKey("classes")))
                .or(() -> positive().map(unused -> Kind.BINARY));
    }

    /** What its loss is multiplied by. */
    public double weight() {
        return value("weight", ValueType.NUMBER.where(weight -> weight >= 1e-3 && weight <= 1e3, "from 0.001 to 1000"))
                .orElse(1.0);
    }

    /** Whether a resume has dropped it. It then keeps its place in the model's rows, but neither learns nor predicts. */
    public boolean isDropped() {
        return value("dropped", ValueType.FLAG).orElse(false);
    }

    /** The binary head without whose label 1 this one's is 0. */
    public Optional<String> given() {
        return Optional.ofNullable(entries.get("given"));
    }

    /** The place of that head among these, or -1. */
    public int parentAmong(List<HeadSpec> heads) {
        return given().map(heads.stream().map(HeadSpec::name).toList()::indexOf).orElse(-1);
    }

    /** The label that means 1. */
    public Optional<String> positive() {
        return Optional.ofNullable(entries.get("positive"));
    }

    public List<String> classes() {
        return value("classes", ValueType.NAMES).orElse(List.of()).stream()
                .map(String::strip)
                .toList();
    }

    private <T> Optional<T> value(String key, ValueType<T> type) {
        return NamedEntries.valueOf(key, entries, type, startOfRefusal());
    }

    private String startOfRefusal() {
        return "has the head \"" + name + "\", ";
    }

    private static List<HeadSpec> parse(String text) {
        List<HeadSpec> heads = new ArrayList<>();
        NamedEntries.parse(text, KEYS)
                .forEach((name, entries) -> heads.add(new HeadSpec(name, entries).checkedAfter(heads)));
        NamedEntries.require(heads.size() <= MOST_HEADS, "has more than the limit of " + MOST_HEADS + " heads.");
        return List.copyOf(heads);
    }

    private HeadSpec checkedAfter(List<HeadSpec> earlier) {
        var unused = weight() > 0 && isDropped();
        Kind kind = kind().orElse(null);
        require(positive().isEmpty() || kind == Kind.BINARY, "which has \"positive\" but is not binary.");
        require(classes().isEmpty() || kind == Kind.CLASS, "which has \"classes\" but is of another kind.");
        require(
                classes().size() != 1 && classes().size() <= MOST_CLASSES,
                "which needs 2 to " + MOST_CLASSES + " classes, but has "
                        + classes().size() + ".");
        given().ifPresent(parent -> {
            require(
                    kind == null || kind.hasChance(),
                    "which has \"given\" but is neither binary nor an amount. Leave its label empty where it does not apply.");
            require(
                    earlier.stream()
                            .anyMatch(head ->
                                    head.name.equals(parent) && head.kind().orElse(Kind.BINARY) == Kind.BINARY),
                    "whose \"given\" must name a binary head before it, but is \"" + parent + "\".");
        });
        return this;
    }

    private void require(boolean holds, String problem) {
        NamedEntries.require(holds, startOfRefusal() + problem);
    }

    private static String print(List<HeadSpec> heads) {
        Map<String, Map<String, String>> all = new LinkedHashMap<>();
        heads.forEach(head -> NamedEntries.require(
                all.put(head.name, head.entries) == null, "Two heads are called \"" + head.name + "\"."));
        return NamedEntries.print(all);
    }
}
