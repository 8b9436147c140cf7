package dev.flinkps.statefun;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.type.TypeReference;
import dev.flinkps.table.Keys;
import java.io.UncheckedIOException;
import java.util.Map;
import java.util.TreeMap;

/**
 * A version's properties as two rows of it, since a function server keeps nothing, and a scorer may depend on them. One is
 * their text, a character to a value. The other is their hash, which is short enough to be read for every prediction.
 */
final class VersionProperties {
    /** No table of a model has a blank in its name. */
    static final String TEXT = "the properties";

    static final String HASH = "the properties' hash";

    private VersionProperties() {}

    static TableRows asRows(Map<String, String> properties) {
        String json = Wire.JSON.valueToTree(new TreeMap<>(properties)).toString();
        TableRows rows = new TableRows();
        rows.put(TEXT, 0, valuesOf(json));
        rows.put(HASH, 0, valuesOf(Long.toHexString(Keys.of(json))));
        return rows;
    }

    /** Empty for a version that was stored without properties. */
    static String hashIn(TableRows rows) {
        return textOf(rows.get(HASH, 0));
    }

    static Map<String, String> in(TableRows rows) {
        try {
            return hashIn(rows).isEmpty()
                    ? Map.of()
                    : Wire.JSON.readValue(textOf(rows.get(TEXT, 0)), new TypeReference<>() {});
        } catch (JsonProcessingException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static float[] valuesOf(String text) {
        float[] values = new float[text.length()];
        for (int i = 0; i < values.length; i++) {
            values[i] = text.charAt(i);
        }
        return values;
    }

    private static String textOf(float[] values) {
        StringBuilder text = new StringBuilder();
        for (float value : values) {
            text.append((char) value);
        }
        return text.toString();
    }
}
