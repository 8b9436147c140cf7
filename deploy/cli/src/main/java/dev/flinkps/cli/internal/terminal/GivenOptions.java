package dev.flinkps.cli.internal.terminal;

import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Collects options as a user would type them, to be stored with a run. */
public final class GivenOptions {
    public final Map<String, String> values = new TreeMap<>();

    /** Leaves out an option without a value. */
    public GivenOptions put(String option, @Nullable Object value) {
        if (value != null) {
            values.put(
                    option,
                    value instanceof Enum<?> choice ? choice.name().toLowerCase(Locale.ROOT) : value.toString());
        }
        return this;
    }
}
