package dev.flinkps.ml.internal.table;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.flinkps.ml.internal.text.BadLine;
import dev.flinkps.ml.internal.text.Cells;
import java.net.URLDecoder;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Adds to each row of a file the columns that Spark, Hive and Arrow have moved into the names of its folders, as in country=de. */
public final class Partitions {
    private final Map<String, String> values;
    private @Nullable TableRow source;
    private TableRow whole = new TableRow();
    private int[] slots = {};

    public Partitions(Map<String, String> values) {
        this.values = values;
    }

    /** The columns in a file's path below the folder that is read. */
    public static Map<String, String> in(String path) {
        Map<String, String> values = new LinkedHashMap<>();
        String[] steps = path.split("/", -1);
        for (int i = 0; i < steps.length - 1; i++) {
            int equals = steps[i].indexOf('=');
            if (equals > 0) {
                String value = steps[i].substring(equals + 1);
                values.put(
                        Cells.normalized(unescaped(steps[i].substring(0, equals))),
                        value.equals("__HIVE_DEFAULT_PARTITION__") ? "" : unescaped(value));
            }
        }
        return values;
    }

    private static String unescaped(String text) {
        return URLDecoder.decode(text.replace("+", "%2B").replaceAll("%(?![0-9a-fA-F]{2})", "%25"), UTF_8);
    }

    /** The result is valid until the next call. A value in the file itself counts before that of its folder. */
    public TableRow addTo(TableRow row) throws BadLine {
        if (values.isEmpty()) {
            return row;
        }
        if (row != source || slots.length < row.names().size()) {
            whole = row == source ? whole : new TableRow();
            source = row;
            slots = row.names().stream().mapToInt(whole::slotOf).toArray();
        }
        whole.clear();
        for (int i = 0; i < row.filledCount; i++) {
            int slot = row.filled[i];
            if (!row.names().get(slot).isEmpty()) {
                whole.set(slots[slot], row.bytes, row.starts[slot], row.ends[slot] - row.starts[slot]);
            }
        }
        for (Map.Entry<String, String> column : values.entrySet()) {
            int slot = whole.slotOf(column.getKey());
            if (whole.starts[slot] == whole.ends[slot]) {
                whole.set(slot, column.getValue());
            }
        }
        return whole;
    }
}
