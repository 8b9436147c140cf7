package dev.flinkps.ml.spec;

import dev.flinkps.data.BadInputException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * The text of a setting that has keys and values under each of some names, such as {@code click,spend,kind=amount}. A part without an equals sign
 * starts the next name. A backslash before a comma makes that part of a value.
 */
public final class NamedEntries {
    private static final int LONGEST_NAME = 64;

    private NamedEntries() {}

    /** The names keep their order. It refuses a text as a {@link ValueType}'s parser does. */
    public static Map<String, Map<String, String>> parse(String text, List<String> keys) {
        Map<String, Map<String, String>> all = new LinkedHashMap<>();
        Map<String, String> entries = null;
        for (String part : ValueType.NAMES.parser().apply(text.replace('\n', ','))) {
            String[] pair = part.split("=", 2);
            String key = pair[0].strip();
            if (pair.length == 1) {
                require(
                        !key.isEmpty()
                                && key.length() <= LONGEST_NAME
                                && key.chars().noneMatch(Character::isISOControl),
                        "takes names of 1 to " + LONGEST_NAME + " characters, but got \"" + key + "\".");
                require(all.keySet().stream().noneMatch(key::equalsIgnoreCase), "has \"" + key + "\" twice.");
                entries = new LinkedHashMap<>();
                all.put(key, entries);
            } else if (entries == null) {
                throw new BadInputException("must start with a name, but starts with \"" + key + "=\".");
            } else {
                require(keys.contains(key), "has no key \"" + key + "\", only " + String.join(", ", keys) + ".");
                require(!pair[1].isBlank(), "needs a value for \"" + key + "\".");
                require(entries.put(key, pair[1].strip()) == null, "has \"" + key + "\" twice under one name.");
            }
        }
        return all;
    }

    static void require(boolean holds, String refusal) {
        if (!holds) {
            throw new BadInputException(refusal);
        }
    }

    /** What a key has among the entries of one name. A refusal starts with the given words. */
    static <T> Optional<T> valueOf(String key, Map<String, String> entries, ValueType<T> type, String owner) {
        try {
            return Optional.ofNullable(entries.get(key)).map(type.parser());
        } catch (BadInputException e) {
            throw new BadInputException(owner + "whose " + key + " " + e.getMessage(), e);
        }
    }

    public static String print(Map<String, Map<String, String>> all) {
        List<String> parts = new ArrayList<>();
        all.forEach((name, entries) -> {
            parts.add(name);
            entries.forEach((key, value) -> parts.add(key + "=" + value));
        });
        return ValueType.NAMES.printer().apply(parts);
    }
}
