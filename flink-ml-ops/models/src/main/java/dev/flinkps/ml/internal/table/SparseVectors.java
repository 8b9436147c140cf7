package dev.flinkps.ml.internal.table;

import dev.flinkps.ml.internal.text.BadLine;
import dev.flinkps.ml.internal.text.Numbers;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Reads a struct of {@code indices} and {@code values} as a list of {@code index:value}. Spark ML adds a {@code size} and a
 * {@code type}, and stores each vector of a column as sparse or as dense, whichever is shorter. Both must give the same features,
 * so the schema decides: where its sample had only dense ones, all are the list of numbers {@code values}.
 */
final class SparseVectors {
    private static final List<String> FIELDS = List.of("type", "size", "indices", "values");
    private static final int TYPE = 0;
    private static final int SIZE = 1;
    private static final int INDICES = 2;
    private static final int VALUES = 3;
    private static final Pattern INDEX = Pattern.compile("[0-9]{1,20}");
    private static final int MAX_DENSE_SIZE = 1 << 20;

    /** Its slots are those of the {@link #FIELDS}, with -1 for one that no record has had. */
    private record Struct(String name, int[] slots) {
        boolean mayBeVector() {
            return slots[VALUES] >= 0 && (slots[INDICES] >= 0 || slots[TYPE] >= 0);
        }

        String text(TableRow row, int field) {
            return slots[field] < 0 ? "" : row.text(slots[field]);
        }

        List<String> elements(TableRow row, int field) {
            return slots[field] < 0 ? List.of() : row.elements(slots[field]);
        }

        boolean hasSingleValue(TableRow row, int field) {
            return slots[field] >= 0 && row.isFilled(slots[field]) && !row.isList(slots[field]);
        }
    }

    private final Schema schema;
    private final Map<String, Struct> byName = new HashMap<>();

    /** By the source's slot. */
    private final List<@Nullable Struct> structs = new ArrayList<>();

    private @Nullable TableRow source;
    private TableRow shaped = new TableRow();
    private boolean mayHaveVectors;

    SparseVectors(Schema schema) {
        this.schema = schema;
    }

    TableRow in(TableRow row) throws BadLine {
        bind(row);
        if (!mayHaveVectors) {
            return row;
        }
        shaped.clear();
        BitSet left = row.namedSlots();
        for (int slot = left.nextSetBit(0); slot >= 0; slot = left.nextSetBit(slot + 1)) {
            Struct struct = structs.get(slot);
            if (struct != null && struct.mayBeVector() && put(struct, row)) {
                Arrays.stream(struct.slots).filter(field -> field >= 0).forEach(left::clear);
            } else {
                shaped.copy(shaped.slotOf(row.names().get(slot)), row, slot);
            }
        }
        return shaped;
    }

    private void bind(TableRow row) {
        if (row != source) {
            source = row;
            shaped = new TableRow();
            byName.clear();
            structs.clear();
        }
        for (int slot = structs.size(); slot < row.names().size(); slot++) {
            String name = row.names().get(slot);
            int dot = name.lastIndexOf('.');
            int field = dot > 0 ? FIELDS.indexOf(name.substring(dot + 1)) : -1;
            if (field < 0) {
                structs.add(null);
                shaped.slotOf(name);
            } else {
                Struct struct = byName.computeIfAbsent(
                        name.substring(0, dot), outer -> new Struct(outer, new int[] {-1, -1, -1, -1}));
                struct.slots[field] = slot;
                structs.add(struct);
                mayHaveVectors |= struct.mayBeVector();
            }
        }
    }

    /** False, with nothing added, if this record's struct is no vector. */
    private boolean put(Struct struct, TableRow row) throws BadLine {
        // Whole numbers may have passed through floats.
        String type = Names.ofText(struct.text(row, TYPE));
        String size = Names.ofText(struct.text(row, SIZE));
        List<String> indices =
                struct.elements(row, INDICES).stream().map(Names::ofText).toList();
        List<String> values = struct.elements(row, VALUES);
        if (struct.hasSingleValue(row, INDICES)
                || struct.hasSingleValue(row, VALUES)
                || !indices.stream().allMatch(INDEX.asMatchPredicate())
                || values.stream().anyMatch(value -> Double.isNaN(Numbers.plain(value)) && !Names.isMissing(value))) {
            return false;
        }
        if (type.equals("1") && size.isEmpty() && indices.isEmpty() && !values.isEmpty()) {
            putDense(struct.name, values);
        } else if (type.isEmpty() && size.isEmpty() && indices.isEmpty() && values.isEmpty()) {
            shaped.set(shaped.slotOf(struct.name), "");
        } else if (type.equals("0")
                ? INDEX.matcher(size).matches()
                : type.isEmpty() && !indices.isEmpty() && indices.size() == values.size()) {
            putSparse(struct.name, size, indices, values);
        } else {
            return false;
        }
        return true;
    }

    private boolean isSparseInSchema(String name) {
        return schema.column(name).filter(column -> column.kind() != Kind.OPEN).isPresent();
    }

    private void putDense(String name, List<String> values) throws BadLine {
        if (isSparseInSchema(name)) {
            putWeighted(
                    name,
                    IntStream.range(0, values.size()).mapToObj(String::valueOf).toList(),
                    values);
        } else {
            shaped.setList(shaped.slotOf(name + ".values"), values);
        }
    }

    private void putSparse(String name, String size, List<String> indices, List<String> values) throws BadLine {
        if (indices.size() != values.size()) {
            throw new BadLine("the vector has " + indices.size() + " indices, but " + values.size() + " values")
                    .inColumn(name);
        }
        if (isSparseInSchema(name) || size.isEmpty() || schema.placeOf(name + ".values") < 0) {
            putWeighted(name, indices, values);
            return;
        }
        double length = Numbers.plain(size);
        if (!(length <= MAX_DENSE_SIZE) || indices.stream().anyMatch(index -> Numbers.plain(index) >= length)) {
            throw new BadLine("the vector has an index beyond its size, or a size above the limit of " + MAX_DENSE_SIZE)
                    .inColumn(name);
        }
        List<String> dense = new ArrayList<>(Collections.nCopies((int) length, "0"));
        for (int i = 0; i < indices.size(); i++) {
            dense.set((int) Numbers.plain(indices.get(i)), values.get(i));
        }
        putDense(name, dense);
    }

    /** Each value gets a decimal point, by which a sample knows it for a weight. */
    private void putWeighted(String name, List<String> indices, List<String> values) throws BadLine {
        shaped.setList(
                shaped.slotOf(name),
                IntStream.range(0, values.size())
                        .filter(i -> Math.abs(Numbers.plain(values.get(i))) > 0)
                        .mapToObj(i -> indices.get(i) + ":" + Numbers.plain(values.get(i)))
                        .toList());
    }
}
