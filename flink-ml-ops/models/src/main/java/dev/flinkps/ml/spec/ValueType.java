package dev.flinkps.ml.spec;

import dev.flinkps.data.BadInputException;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/**
 * How the value of a {@link Setting} is written and checked. A parser refuses a text with the rest of a sentence that starts with the
 * setting's name, such as "must be above 0, but is -1.".
 *
 * @param label stands for the value in the help, such as {@code N}
 * @param choices all texts that it takes, if they are few
 */
public record ValueType<T>(
        String label, Form form, List<String> choices, Function<String, T> parser, Function<T, String> printer) {

    /** What the value looks like in a file and among flags. */
    public enum Form {
        TEXT,
        INTEGER,
        NUMBER,
        /** Off unless it is given. */
        FLAG,
        /** On, off or left open. Its name after {@code no-} turns it off. */
        SWITCH,
        /** A list, which a flag gives with commas. */
        LIST,
        /** Likewise, of pairs with a colon between. A file may give them as keys with values. */
        PAIRS,
        /** Names that each have keys with values, as {@link NamedEntries} spells them. */
        NAMED,
        /** A list, for which the flag is repeated. */
        REPEATED,
        /** Likewise, of keys with values. */
        ENTRIES
    }

    private static final List<String> TRUE = List.of("true", "yes", "on");
    private static final List<String> FALSE = List.of("false", "no", "off");

    public static final ValueType<Boolean> FLAG = truth(Form.FLAG);
    public static final ValueType<Boolean> SWITCH = truth(Form.SWITCH);
    public static final ValueType<Long> WHOLE = parsed("N", Form.INTEGER, "a whole number", Long::valueOf);
    public static final ValueType<Double> NUMBER = parsed("X", Form.NUMBER, "a number", Double::valueOf);
    public static final ValueType<Double> POSITIVE = NUMBER.where(x -> x > 0 && Double.isFinite(x), "above 0");
    public static final ValueType<Double> NOT_NEGATIVE = NUMBER.where(x -> x >= 0 && Double.isFinite(x), "0 or more");

    /** A backslash before a comma makes that part of a name. */
    public static final ValueType<List<String>> NAMES = new ValueType<>(
            "A,B,...",
            Form.LIST,
            List.of(),
            text -> Arrays.stream(text.split("(?<!\\\\),", -1))
                    .map(name -> name.replace("\\,", ","))
                    .toList(),
            names -> names.stream().map(name -> name.replace(",", "\\,")).collect(Collectors.joining(",")));

    public static final ValueType<List<Integer>> SIZES = new ValueType<>(
            "N,N,...",
            Form.LIST,
            List.of(),
            refusing(
                    "sizes such as 128,64",
                    text -> Arrays.stream(text.split(",", -1))
                            .map(size -> Integer.valueOf(size.strip()))
                            .toList()),
            sizes -> sizes.stream().map(String::valueOf).collect(Collectors.joining(",")));

    public static final ValueType<List<String>> ENTRIES = lines("KEY=VALUE", Form.ENTRIES)
            .checked(
                    entries -> entries.stream().allMatch(entry -> entry.indexOf('=') > 0),
                    unused -> "takes KEY=VALUE.");

    public static ValueType<String> text(String label) {
        return new ValueType<>(label, Form.TEXT, List.of(), Function.identity(), Function.identity());
    }

    /** A list of which each element matches the pattern. */
    public static ValueType<List<String>> pairs(String label, String pattern) {
        return new ValueType<>(label + ",...", Form.PAIRS, List.of(), NAMES.parser, NAMES.printer)
                .checked(
                        pairs -> pairs.stream().allMatch(pair -> pair.strip().matches(pattern)),
                        pairs -> "takes " + label + ", but got \"" + String.join(",", pairs) + "\".");
    }

    public static ValueType<List<String>> repeated(String label) {
        return lines(label, Form.REPEATED);
    }

    private static ValueType<List<String>> lines(String label, Form form) {
        return new ValueType<>(label, form, List.of(), text -> text.lines().toList(), all -> String.join("\n", all));
    }

    public static ValueType<Integer> count(int least, int most) {
        return parsed("N", Form.INTEGER, "a whole number", Integer::valueOf)
                .where(n -> n >= least && n <= most, "from " + least + " to " + most);
    }

    /** One of these words, in any case. */
    public static ValueType<String> word(String... words) {
        return oneOf(List.of(words), Function.identity());
    }

    /** One of an enum's constants, in any case and with hyphens. */
    public static <E extends Enum<E>> ValueType<E> constant(Class<E> type) {
        return oneOf(
                List.of(type.getEnumConstants()),
                each -> each.name().toLowerCase(Locale.ROOT).replace('_', '-'));
    }

    private static <T> ValueType<T> oneOf(List<T> values, Function<T, String> name) {
        List<String> names = values.stream().map(name).toList();
        return new ValueType<>(
                names.size() > 3 ? "NAME" : String.join("|", names),
                Form.TEXT,
                names,
                text -> {
                    int at = names.indexOf(text.toLowerCase(Locale.ROOT).replace('_', '-'));
                    if (at < 0) {
                        throw refusal("one of " + String.join(", ", names), text);
                    }
                    return values.get(at);
                },
                name);
    }

    private static ValueType<Boolean> truth(Form form) {
        return parsed("", form, "true or false", text -> {
            String word = text.toLowerCase(Locale.ROOT);
            if (!TRUE.contains(word) && !FALSE.contains(word)) {
                throw new IllegalArgumentException();
            }
            return TRUE.contains(word);
        });
    }

    /** A value that its own {@code toString} writes. The parser throws an {@code IllegalArgumentException} for what it does not expect. */
    public static <T> ValueType<T> parsed(String label, Form form, String expected, Function<String, T> parser) {
        return new ValueType<>(label, form, List.of(), refusing(expected, parser), String::valueOf);
    }

    private static <T> Function<String, T> refusing(String expected, Function<String, T> parser) {
        return text -> {
            try {
                return parser.apply(text);
            } catch (IllegalArgumentException e) {
                throw refusal(expected, text);
            }
        };
    }

    private static BadInputException refusal(String expected, String text) {
        return new BadInputException("takes " + expected + ", but got \"" + text + "\".");
    }

    /** Only the values that pass, which the range puts into words. */
    public ValueType<T> where(Predicate<T> passes, String range) {
        return checked(passes, value -> "must be " + range + ", but is " + printer.apply(value) + ".");
    }

    /** Likewise, with the whole refusal of a value that does not. */
    public ValueType<T> checked(Predicate<T> passes, Function<T, String> refusal) {
        return new ValueType<>(
                label,
                form,
                choices,
                parser.andThen(value -> {
                    if (!passes.test(value)) {
                        throw new BadInputException(refusal.apply(value));
                    }
                    return value;
                }),
                printer);
    }

    public ValueType<T> printedBy(Function<T, String> other) {
        return new ValueType<>(label, form, choices, parser, other);
    }
}
