package dev.flinkps.ml.data;

import dev.flinkps.ml.internal.table.Instants;
import dev.flinkps.ml.internal.table.Names;
import dev.flinkps.ml.internal.text.BadLine;
import dev.flinkps.ml.internal.text.Cells;
import java.io.Serializable;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Where an impression or a label has its id and its time.
 *
 * @param id null for Kafka's key
 * @param time null for Kafka's timestamp
 */
record EventColumns(@Nullable String id, @Nullable String time) implements Serializable {
    private static final int MAX_ID_CHARS = 1024;

    /** The id's column comes first, and the time's last. */
    List<String> names() {
        return Stream.of(id, time)
                .filter(Objects::nonNull)
                .map(Cells::normalized)
                .toList();
    }

    /** The cells are those of {@link #names}, with one spelling for each number. */
    String idOf(RawRecord record, List<String> cells, String own) throws BadLine {
        String found = id != null
                ? cells.get(0)
                : own.isEmpty() ? Names.ofCell(record.key().get().orElse("")) : own;
        if (found.isEmpty()) {
            throw new BadLine(
                    id == null
                            ? "the record has no key, and no column was named with the setting `id`"
                            : "the record has no id " + BadLine.quoted(id));
        }
        if (found.length() > MAX_ID_CHARS) {
            throw new BadLine("the id is longer than the limit of " + MAX_ID_CHARS + " characters");
        }
        return found;
    }

    long timeOf(RawRecord record, List<String> cells) throws BadLine {
        if (time == null ? record.timestamp() < 0 : cells.get(cells.size() - 1).isEmpty()) {
            throw new BadLine("the record has no " + (time == null ? "timestamp" : "time " + BadLine.quoted(time)));
        }
        return time == null ? record.timestamp() : Instants.millisOf(cells.get(cells.size() - 1));
    }
}
