package dev.flinkps.ml.internal.table;

import static java.util.Objects.requireNonNull;

import dev.flinkps.ml.internal.cells.CellBlock;
import dev.flinkps.ml.internal.cells.CodedRow;
import dev.flinkps.ml.internal.cells.Features;
import dev.flinkps.ml.internal.cells.FlatRow;
import dev.flinkps.ml.internal.cells.Words;
import dev.flinkps.ml.internal.text.BadLine;
import dev.flinkps.ml.internal.text.EightBytes;
import dev.flinkps.table.Keys;
import it.unimi.dsi.fastutil.ints.IntArrays;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Turns the rows of one file into {@linkplain CellBlock blocks of columns}, in the order of the schema, so that the order of a file's columns
 * cannot change a sum. The fields are the schema's columns, then the crosses, and then one for all columns that the schema does not have.
 */
public final class RowEncoder {
    private static final int MAX_CROSSED = 10_000;

    /** A block stays in the CPU's cache while it is filled. With a power of two, its columns would compete for the same places there. */
    private static final int CELLS_IN_A_BLOCK = 20_000;

    private static final int MOST_ROWS_IN_A_BLOCK = 520;

    /** In a table with more columns, those that are mostly empty get no room in the blocks. */
    private static final int FEW_COLUMNS = 100;

    private static final FlatRow NOTHING = new FlatRow(new long[0], new float[0], new int[0]);

    /** An encoder is there before the first word of its field is. */
    private record ByField(@Override int[] fields, @Nullable ColumnEncoder[] encoders) implements Words {
        @Override
        public void read(int field, long word, Features into) {
            try {
                requireNonNull(encoders[field]).add(into, word);
            } catch (BadLine e) {
                throw new IllegalStateException("A cell that seemed safe is bad.", e);
            }
        }
    }

    private final TableRow row;
    private final Schema schema;
    private final Spellings spellings;
    private final boolean raw;
    private final IntPredicate isLeftOut;
    private final List<int[]> crosses;
    private final long[] crossKeys;
    private final int[] crossFields;
    private final int otherField;
    private final Features features = new Features();
    private final ByField words;

    /** By slot, with null for a column that gives no features. */
    private @Nullable ColumnEncoder[] encoders = {};

    /** A rank in the high half and a slot in the low one. The schema's columns come first. */
    private long[] order = {};

    private int ordered;
    private int orderedInSchema;

    private @Nullable RepeatedCells repeats;

    private CellBlock block;

    /** That of the record at hand. */
    private int blockRow = -1;

    /** By field: its column in the blocks, or -1. */
    private final int[] columnOf;

    /** For each of the schema's columns in the {@link #order}: its column in the blocks, or -1 if all its cells are read at once. */
    private int[] wordColumns = {};

    /** The record's features that are in no block, with their fields. */
    private final Features listed = new Features();

    private int[] fields = {};

    /** By field, only for crosses: whether one takes it, its first feature, and how many of its features count. */
    private final boolean[] crossed;

    private final int[] firstOf;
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
        crossFields = schema.fieldsOf(crosses);
        otherField = Math.max(
                schema.columns().size(), Arrays.stream(crossFields).max().orElse(0) + (crosses.isEmpty() ? 0 : 1));
        firstOf = new int[crosses.isEmpty() ? 0 : schema.columns().size()];
        crossed = new boolean[schema.columns().size()];
        this.crosses.forEach(cross -> Arrays.stream(cross).forEach(field -> crossed[field] = true));
        List<Column> columns = schema.columns();
        int[] inBlocks = IntStream.range(0, columns.size())
                .filter(field -> columns.get(field).kind().isFeature()
                        && (columns.size() <= FEW_COLUMNS || !columns.get(field).rare()))
                .toArray();
        columnOf = IntStream.range(0, columns.size())
                .map(field -> Math.max(-1, Arrays.binarySearch(inBlocks, field)))
                .toArray();
        words = new ByField(inBlocks, new ColumnEncoder[crossed.length]);
        block = new CellBlock(words, 1);
        features.limitSize();
        countOf = new int[firstOf.length];
    }

    /** From now on, features also get their names. */
    public void giveNames() {
        features.named = true;
    }

    /** For records that are only scored, which often share a long cell with the one before. */
    public void expectRepeats() {
        repeats = new RepeatedCells();
    }

    /** Those of the last record's features. Empty unless features get names. */
    public List<String> names() {
        return features.names();
    }

    public CodedRow encode() throws BadLine {
        if (encoders.length < row.names().size() || !ordersAllSlots()) {
            bindNewColumns();
            putInOrder();
        }
        features.clear();
        Arrays.fill(countOf, 0);
        listed.clear();
        if (++blockRow == block.rows()) {
            startBlock();
        }
        addColumnsOfSchema();
        addOtherColumns();
        for (int cross = 0; cross < crossKeys.length; cross++) {
            int first = features.size;
            features.prefix = "";
            addCross(crosses.get(cross), 0, crossKeys[cross], 1, first + MAX_CROSSED);
            addCell(crossFields[cross], first);
        }
        int size = listed.size;
        return new CodedRow(
                block,
                blockRow,
                size == 0
                        ? NOTHING
                        : new FlatRow(
                                Arrays.copyOf(listed.keys, size),
                                Arrays.copyOf(listed.values, size),
                                Arrays.copyOf(fields, size)));
    }

    /** They grow, since a reader may be for one record. */
    private void startBlock() {
        int most = Math.min(MOST_ROWS_IN_A_BLOCK, CELLS_IN_A_BLOCK / (1 + words.fields.length) | 8);
        block = new CellBlock(words, Math.min(most, 8 * block.rows()));
        blockRow = 0;
    }

    private void addColumnsOfSchema() throws BadLine {
        byte[] text = row.bytes;
        long[] numbers = block.numbers();
        for (int i = 0; i < orderedInSchema; i++) {
            int slot = (int) order[i];
            int from = row.starts[slot];
            int to = row.ends[slot];
            ColumnEncoder encoder = requireNonNull(encoders[slot]);
            // Whether a cell is empty is a coin toss in many columns, so an empty one takes the same way, as the word
            // 0.
            long word = to - from <= Long.BYTES ? EightBytes.between(text, from, to) : 0;
            if (wordColumns[i] >= 0 && EightBytes.lengthOf(word) == to - from && encoder.isSafe(word, text, from, to)) {
                numbers[wordColumns[i] * block.rows() + blockRow] = word;
            } else if (from < to) {
                readColumn(encoder, slot);
            }
        }
    }

    private void readColumn(ColumnEncoder encoder, int slot) throws BadLine {
        int first = features.size;
        read(encoder, slot);
        addCell(encoder.field, first);
        if (crossed[encoder.field]) {
            firstOf[encoder.field] = first;
            countOf[encoder.field] = encoder.crossed(features.size - first);
        }
    }

    private void read(ColumnEncoder encoder, int slot) throws BadLine {
        try {
            // The columns that the schema lacks share a field.
            if (repeats != null && encoder.field < crossed.length) {
                repeats.add(encoder, features, row.bytes, row.starts[slot], row.ends[slot]);
            } else {
                encoder.add(features, row.bytes, row.starts[slot], row.ends[slot]);
            }
        } catch (BadLine e) {
            throw e.inColumn(encoder.column.name());
        }
    }

    /** Makes a cell of the features from {@code first} on, if there are any. */
    private void addCell(int field, int first) {
        int column = field < columnOf.length ? columnOf[field] : -1;
        if (column >= 0 && features.size == first + 1 && features.values[first] == 1 && features.keys[first] != 0) {
            block.numbers()[column * block.rows() + blockRow] = features.keys[first];
            block.areKeys()[column * block.rows() + blockRow] = true;
        } else if (features.size > first) {
            int start = listed.size;
            listed.addRead(features.keys, features.values, first, features.size);
            fields = IntArrays.grow(fields, listed.size);
            Arrays.fill(fields, start, listed.size, field);
        }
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
        addCell(otherField, first);
    }

    private void addCross(int[] columns, int depth, long key, float value, int limit) throws BadLine {
        if (depth == columns.length) {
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
        for (int at = firstOf[columns[depth]], end = at + countOf[columns[depth]]; at < end; at++) {
            if (features.named) {
                features.prefix = before + (depth == 0 ? "" : " & ") + features.nameAt(at);
            }
            long mixed = (key ^ features.keys[at]) * 0xbf58476d1ce4e5b9L;
            addCross(columns, depth + 1, mixed ^ (mixed >>> 31), value * features.values[at], limit);
        }
    }

    private void bindNewColumns() {
        int known = encoders.length;
        if (known == row.names().size()) {
            return;
        }
        encoders = Arrays.copyOf(encoders, row.names().size());
        order = new long[encoders.length];
        wordColumns = new int[encoders.length];
        for (int slot = known; slot < encoders.length; slot++) {

            String name = row.names().get(slot);
            Column column = schema.column(name)
                    .orElseGet(() -> Column.of(name, Names.isRowIndex(name) ? Kind.IGNORED : Kind.OPEN));
            if (column.kind().isFeature() && !isLeftOut.test(slot)) {
                int field = schema.placeOf(name) < 0 ? otherField : schema.placeOf(name);
                encoders[slot] = new ColumnEncoder(column, schema, field, spellings.of(column), raw);
                if (field < crossed.length) {
                    words.encoders[field] = encoders[slot];
                }
            }
        }
    }

    /** Passing over some empty cells costs less than sorting the others for each record. */
    private boolean ordersAllSlots() {
        return row.dense || encoders.length <= FEW_COLUMNS;
    }

    private void putInOrder() {
        ordered = 0;
        orderedInSchema = 0;

        boolean all = ordersAllSlots();
        for (int i = 0; i < (all ? encoders.length : row.filledCount); i++) {
            int slot = all ? i : row.filled[i];
            ColumnEncoder encoder = encoders[slot];
            if (encoder != null) {
                boolean inSchema = encoder.field < schema.columns().size();
                long rank = inSchema ? encoder.field : encoder.column.name().hashCode() >>> 2 | 1 << 30;
                order[ordered++] = rank << Integer.SIZE | slot;
                orderedInSchema += inSchema ? 1 : 0;
            }
        }
        Arrays.sort(order, 0, ordered);
        for (int i = 0; i < orderedInSchema; i++) {
            int field = (int) (order[i] >>> Integer.SIZE);
            wordColumns[i] = features.named || crossed[field] ? -1 : columnOf[field];
        }
    }
}
