package dev.flinkps.ml.internal.table;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.ArrayList;
import java.util.List;

/**
 * What the sample has shown about the meaning of a column's cells, beyond their kind.
 *
 * @param single whether it had only single values, so that a list is a mistake
 * @param codes whether the {@link Names#isCode codes} that look like missing values are names
 * @param flag the names of false and of true, if it had no other values, and otherwise empty
 * @param padding the element that fills its lists up to one length, or the empty text
 * @param owner the column whose keys its names get, or the empty text for its own
 * @param length how many elements of a history count, and otherwise 0
 * @param derived whether it is a feature that is computed from events, and so is in no file
 */
public record Reading(
        boolean single, boolean codes, List<String> flag, String padding, String owner, int length, boolean derived) {
    Reading(boolean single, boolean codes, List<String> flag, String padding) {
        this(single, codes, flag, padding, "", 0, false);
    }

    /** That of every column in a schema of version 1. */
    static final Reading PLAIN = new Reading(false, false, List.of(), "");

    /** It is left out of every padded list, whichever element padded the sample. */
    static final String NO_ID = "-1";

    boolean isMissing(String text) {
        return Names.isMissing(text) && !(codes && Names.isCode(text));
    }

    /** In a column of flags, the one spelling of a truth value. Any other text stays as it is. */
    String respelled(String text) {
        int truth = flag.isEmpty() ? -1 : Names.truthOf(text);
        return truth < 0 ? text : flag.get(truth);
    }

    void writeTo(ObjectNode column) {
        if (single) {
            column.put("single", true);
        }
        if (codes) {
            column.put("codes", true);
        }
        if (!flag.isEmpty()) {
            flag.forEach(column.putArray("flag")::add);
        }
        if (!padding.isEmpty()) {
            column.put("padding", padding);
        }
        if (!owner.isEmpty()) {
            column.put("owner", owner);
        }
        if (length > 0) {
            column.put("length", length);
        }
        if (derived) {
            column.put("derived", true);
        }
    }

    static Reading of(JsonNode column) {
        List<String> flag = new ArrayList<>();
        column.path("flag").forEach(name -> flag.add(name.asText()));
        if (!flag.isEmpty() && flag.size() != 2) {
            throw new IllegalArgumentException("A flag has two names.");
        }
        return new Reading(
                column.path("single").asBoolean(),
                column.path("codes").asBoolean(),
                List.copyOf(flag),
                column.path("padding").asText(),
                column.path("owner").asText(),
                column.path("length").asInt(),
                column.path("derived").asBoolean());
    }
}
