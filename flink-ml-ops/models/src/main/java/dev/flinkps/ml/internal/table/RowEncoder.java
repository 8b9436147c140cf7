package dev.flinkps.ml.internal.table;

import dev.flinkps.ml.internal.text.BadLine;
import dev.flinkps.table.Keys;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/**
 * Turns the rows of one file into features, in the order of the schema, so that the order of a file's columns cannot change a
 * sum. The fields are the schema's columns, then the crosses, and then one for all columns that the schema does not have.
 */
public final class RowEncoder {
    private static final int MAX_CROSSED = 10_000;

    private final TableRow row;
    private final Schema schema;
    private final Spellings spellings;
    private final boolean raw;
    private final IntPredicate isLeftOut;
    private final List<int[]> crosses;
    private final long[] crossKeys;
    private final Features features = new Features();

    /** By slot, with null for a column that gives no features. */
    private @Nullable ColumnEncoder[] encoders = {};

    /** A rank in the high half and a slot in the low one. */
    private long[] order = {};

    private int ordered;

    /** By field, only for crosses: the first feature, and how many of them count. */
    private final int[] firstOf;

    private final int[] countOf;

    /**
     * @param crosses the names of their columns, which the schema must have
     * @param isLeftOut whether a slot gives no features, whatever the schema says
     */
    public RowEncoder(
            TableRow row,
            Schema schema,
            Spellings spellings,
            boolean raw,
            List<List<String>> crosses,
            IntPredicate isLeftOut) {
        this.row = row;
        this.schema = schema;
        this.spellings = spellings;
        this.raw = raw;
        this.isLeftOut = isLeftOut;
        this.crosses = new ArrayList<>();
        crosses.forEach(names ->
                this.crosses.add(names.stream().mapToInt(schema::placeOf).toArray()));
        crossKeys = crosses.stream()
                .mapToLong(names -> Keys.of(String.join(":", names)))
                .toArray();
        firstOf = new int[crosses.isEmpty() ? 0 : schema.columns().size()];
        countOf = new int[firstOf.length];
    }

    /** From now on, features also get their names. */
    public void giveNames() {
        features.named = true;
    }

    /** The result is valid until the next call. */
    public Features encode() throws BadLine {
        if (encoders.length < row.names().size() || !row.dense) {
            bindNewColumns();
            putInOrder();
        }
        features.clear();
        Arrays.fill(countOf, 0);
        for (int i = 0; i < ordered; i++) {
            int slot = (int) order[i];
            ColumnEncoder encoder = encoders[slot];
            if (encoder != null && row.starts[slot] < row.ends[slot]) {
                add(encoder, slot);
            }
        }
        for (int cross = 0; cross < crossKeys.length; cross++) {
            features.field = firstOf.length + cross;
            features.prefix = "";
            addCross(crosses.get(cross), 0, crossKeys[cross], 1, features.size + MAX_CROSSED);
        }
        return features;
    }

    private void add(ColumnEncoder encoder, int slot) throws BadLine {
        int first = features.size;
        try {
            encoder.add(row, slot);
        } catch (BadLine e) {
            throw e.inColumn(encoder.column.name());
        }
        if (encoder.field < firstOf.length) {
            firstOf[encoder.field] = first;
            countOf[encoder.field] = encoder.crossed(features.size - first);
        }
    }

    private void addCross(int[] fields, int depth, long key, float value, int limit) throws BadLine {
        if (depth == fields.length) {
            if (features.size >= limit) {
                throw new BadLine("a cross gives more than the limit of " + MAX_CROSSED + " features");
            }
            features.add(key, Amounts.asFloat(value));
            if (features.named) {
                features.name("");
            }
            return;
        }
        String before = features.prefix;
        for (int at = firstOf[fields[depth]], end = at + countOf[fields[depth]]; at < end; at++) {
            if (features.named) {
                features.prefix = before + (depth == 0 ? "" : " & ") + features.nameAt(at);
            }
            long mixed = (key ^ features.keys[at]) * 0xbf58476d1ce4e5b9L;
            addCross(fields, depth + 1, mixed ^ (mixed >>> 31), value * features.values[at], limit);
        }
    }

    private void bindNewColumns() {
        int known = encoders.length;
        if (known == row.names().size()) {
            return;
        }
        encoders = Arrays.copyOf(encoders, row.names().size());
        order = new long[encoders.length];
        for (int slot = known; slot < encoders.length; slot++) {
            String name = row.names().get(slot);
            Column column = schema.column(name)
                    .orElseGet(() -> Column.of(name, Names.isRowIndex(name) ? Kind.IGNORED : Kind.OPEN));
            if (column.kind().isFeature() && !isLeftOut.test(slot)) {
                int field = schema.placeOf(name) < 0 ? schema.columns().size() + crosses.size() : schema.placeOf(name);
                encoders[slot] = new ColumnEncoder(column, field, spellings.of(column), raw, features);
            }
        }
    }

    private void putInOrder() {
        ordered = 0;
        for (int i = 0; i < row.filledCount; i++) {
            ColumnEncoder encoder = encoders[row.filled[i]];
            if (encoder != null) {
                long rank = encoder.field < schema.columns().size()
                        ? encoder.field
                        : encoder.column.name().hashCode() >>> 2 | 1 << 30;
                order[ordered++] = rank << Integer.SIZE | row.filled[i];
            }
        }
        Arrays.sort(order, 0, ordered);
    }
}
