package dev.flinkps.ml.internal.table;

import static java.util.Objects.requireNonNull;

import dev.flinkps.ml.internal.cells.CellStore;
import dev.flinkps.ml.internal.cells.CellWriter;
import dev.flinkps.ml.internal.cells.CodedRow;
import dev.flinkps.ml.internal.text.BadLine;
import dev.flinkps.table.Keys;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/**
 * Turns the rows of one file into the codes of their cells, in the order of the schema, so that the order of a file's columns cannot change a
 * sum. A cell is checked, parsed and hashed when it first comes. The fields are the schema's columns, then the crosses, and then one for all
 * columns that the schema does not have.
 */
public final class RowEncoder {
    private static final int MAX_CROSSED = 10_000;

    /** The code of a cell without features. */
    private static final int NONE = -1;

    /** Once it has read so many features or cells, it starts new dictionaries. Larger ones would not stay in the CPU's cache. */
    private static final int FEATURES_IN_A_STORE = 1 << 16;

    private final TableRow row;
    private final Schema schema;
    private final Spellings spellings;
    private final boolean raw;
    private final IntPredicate isLeftOut;
    private final List<int[]> crosses;
    private final long[] crossKeys;
    private final Features features = new Features();
    private final CellWriter cells = new CellWriter();
    private int emptyCells;

    /** By slot, with null for a column that gives no features. */
    private @Nullable ColumnEncoder[] encoders = {};

    /** A rank in the high half and a slot in the low one. The schema's columns come first. */
    private long[] order = {};

    private int ordered;
    private int orderedInSchema;

    /** Those of the record at hand. */
    private int[] codes = {};

    private int coded;

    /** By field, only for crosses: the cell's first feature in the store, its first name, and how many of its features count. */
    private final int[] firstOf;

    private final int[] firstNameOf;
    private final int[] countOf;

    /**
     * The crosses are the names of their columns, which the schema must have.
     *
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
        firstNameOf = new int[firstOf.length];
        countOf = new int[firstOf.length];
    }

    /** From now on, features also get their names. */
    public void giveNames() {
        features.named = true;
    }

    /** Those of the last record's features. Empty unless features get names. */
    public List<String> names() {
        return features.names();
    }

    public CodedRow encode() throws BadLine {
        if (encoders.length < row.names().size() || !row.dense) {
            bindNewColumns();
            putInOrder();
        }
        if (cells.features() + emptyCells >= FEATURES_IN_A_STORE) {
            forgetCells();
        }
        features.clear();
        Arrays.fill(countOf, 0);
        coded = 0;
        addColumnsOfSchema();
        if (orderedInSchema < ordered) {
            addOtherColumns();
        }
        for (int cross = 0; cross < crossKeys.length; cross++) {
            int first = features.size;
            features.prefix = "";
            addCross(crosses.get(cross), 0, crossKeys[cross], 1, first + MAX_CROSSED);
            keep(store(firstOf.length + cross, first));
        }
        return new CodedRow(cells.store(), Arrays.copyOf(codes, coded));
    }

    private void forgetCells() {
        cells.startAnew();
        emptyCells = 0;
        for (ColumnEncoder encoder : encoders) {
            if (encoder != null) {
                encoder.known.clear();
            }
        }
    }

    private void addColumnsOfSchema() throws BadLine {
        for (int i = 0; i < orderedInSchema; i++) {
            int slot = (int) order[i];
            if (row.starts[slot] < row.ends[slot]) {
                ColumnEncoder encoder = requireNonNull(encoders[slot]);
                int firstName = features.size;
                int code = encoder.known.find(row.bytes, row.starts[slot], row.ends[slot]);
                code = code == CellCodes.UNKNOWN ? readNew(encoder, slot) : code;
                keep(code);
                if (firstOf.length > 0 && code != NONE) {
                    noteForCrosses(encoder, code, firstName);
                }
            }
        }
    }

    private void keep(int code) {
        codes[coded] = code;
        coded += code == NONE ? 0 : 1;
    }

    private int readNew(ColumnEncoder encoder, int slot) throws BadLine {
        int first = features.size;
        read(encoder, slot);
        int code = store(encoder.field, first);
        // Names come only from reading a cell.
        if (!features.named) {
            encoder.known.put(row.bytes, row.starts[slot], row.ends[slot], code);
        }
        return code;
    }

    private void read(ColumnEncoder encoder, int slot) throws BadLine {
        try {
            encoder.add(row, slot);
        } catch (BadLine e) {
            throw e.inColumn(encoder.column.name());
        }
    }

    /** Makes a cell of the features from {@code first} on. */
    private int store(int field, int first) {
        if (first == features.size) {
            emptyCells++;
            return NONE;
        }
        return cells.add(field, features.keys, features.values, first, features.size);
    }

    /** They share a field, and so make one cell. */
    private void addOtherColumns() throws BadLine {
        int first = features.size;
        for (int i = orderedInSchema; i < ordered; i++) {
            int slot = (int) order[i];
            if (row.isFilled(slot)) {
                read(requireNonNull(encoders[slot]), slot);
            }
        }
        keep(store(otherField(), first));
    }

    private int otherField() {
        return schema.columns().size() + crosses.size();
    }

    private void noteForCrosses(ColumnEncoder encoder, int code, int firstName) {
        int[] starts = cells.store().starts();
        firstOf[encoder.field] = starts[code];
        firstNameOf[encoder.field] = firstName;
        countOf[encoder.field] = encoder.crossed(starts[code + 1] - starts[code]);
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
        int field = fields[depth];
        CellStore store = cells.store();
        for (int i = 0; i < countOf[field]; i++) {
            if (features.named) {
                features.prefix = before + (depth == 0 ? "" : " & ") + features.nameAt(firstNameOf[field] + i);
            }
            long mixed = (key ^ store.keys()[firstOf[field] + i]) * 0xbf58476d1ce4e5b9L;
            addCross(fields, depth + 1, mixed ^ (mixed >>> 31), value * store.values()[firstOf[field] + i], limit);
        }
    }

    private void bindNewColumns() {
        int known = encoders.length;
        if (known == row.names().size()) {
            return;
        }
        encoders = Arrays.copyOf(encoders, row.names().size());
        order = new long[encoders.length];
        codes = new int[Math.min(encoders.length, schema.columns().size()) + crosses.size() + 1];
        for (int slot = known; slot < encoders.length; slot++) {
            String name = row.names().get(slot);
            Column column = schema.column(name)
                    .orElseGet(() -> Column.of(name, Names.isRowIndex(name) ? Kind.IGNORED : Kind.OPEN));
            if (column.kind().isFeature() && !isLeftOut.test(slot)) {
                int field = schema.placeOf(name) < 0 ? otherField() : schema.placeOf(name);
                encoders[slot] = new ColumnEncoder(column, field, spellings.of(column), raw, features);
            }
        }
    }

    private void putInOrder() {
        ordered = 0;
        orderedInSchema = 0;
        boolean sorted = true;
        for (int i = 0; i < row.filledCount; i++) {
            ColumnEncoder encoder = encoders[row.filled[i]];
            if (encoder != null) {
                boolean inSchema = encoder.field < schema.columns().size();
                long rank = inSchema ? encoder.field : encoder.column.name().hashCode() >>> 2 | 1 << 30;
                order[ordered] = rank << Integer.SIZE | row.filled[i];
                sorted &= ordered == 0 || order[ordered - 1] < order[ordered];
                ordered++;
                orderedInSchema += inSchema ? 1 : 0;
            }
        }
        if (!sorted) {
            Arrays.sort(order, 0, ordered);
        }
    }
}
