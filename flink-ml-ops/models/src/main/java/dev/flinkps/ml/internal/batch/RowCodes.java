package dev.flinkps.ml.internal.batch;

import dev.flinkps.ml.internal.cells.CellStore;
import dev.flinkps.ml.internal.cells.CodedRow;
import dev.flinkps.ml.internal.cells.FlatRow;
import it.unimi.dsi.fastutil.ints.Int2IntOpenHashMap;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.ints.IntArrays;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Lists the cells of examples, row after row, by their numbers among {@link DistinctCells}. */
final class RowCodes {
    private final DistinctCells cells;

    int[] codes = {};
    int size;

    /** For each code of the store that the last rows came from, the cell's number plus one, or 0. */
    private int[] numberOfCode = {};

    private final IntArrayList numbered = new IntArrayList();
    private @Nullable Object lineage;

    RowCodes(DistinctCells cells) {
        this.cells = cells;
    }

    void clear() {
        size = 0;
        forgetStore();
    }

    private void forgetStore() {
        for (int i = 0; i < numbered.size(); i++) {
            numberOfCode[numbered.getInt(i)] = 0;
        }
        numbered.clear();
        lineage = null;
    }

    void add(CodedRow row) {
        CellStore store = row.store();
        if (store.lineage() != lineage) {
            forgetStore();
            lineage = store.lineage();
        }
        int[] own = row.codes();
        int[] known = numberOfCode = IntArrays.grow(numberOfCode, store.fields().length);
        int[] into = codes = IntArrays.grow(codes, size + own.length);
        for (int i = 0; i < own.length; i++) {
            int number = known[own[i]] - 1;
            into[size + i] = number < 0 ? number(store, own[i]) : number;
        }
        size += own.length;
    }

    private int number(CellStore store, int code) {
        int number = cells.numberOf(
                store.fields()[code], store.keys(), store.values(), store.starts()[code], store.starts()[code + 1]);
        numberOfCode[code] = number + 1;
        numbered.add(code);
        return number;
    }

    void add(FlatRow given) {
        FlatRow row = byField(given);
        int[] fields = row.fields();
        int count = row.keys().length;
        codes = IntArrays.grow(codes, size + Math.max(1, fields.length));
        for (int from = 0, to; from < count; from = to) {
            to = fields.length == 0 ? count : from + 1;
            while (to < count && fields[to] == fields[from]) {
                to++;
            }
            codes[size++] = cells.numberOf(row.field(from), row.keys(), row.values(), from, to);
        }
    }

    /** The same features with those of each field together, where the field first comes. */
    private static FlatRow byField(FlatRow row) {
        int[] fields = row.fields();
        int rising = 1;
        while (rising < fields.length && fields[rising - 1] <= fields[rising]) {
            rising++;
        }
        if (rising >= fields.length) {
            return row;
        }
        Int2IntOpenHashMap firstOfField = new Int2IntOpenHashMap();
        long[] order = new long[fields.length];
        for (int i = 0; i < order.length; i++) {
            firstOfField.putIfAbsent(fields[i], i);
            order[i] = (long) firstOfField.get(fields[i]) << Integer.SIZE | i;
        }
        Arrays.sort(order);
        FlatRow sorted = new FlatRow(new long[order.length], new float[order.length], new int[order.length]);
        for (int i = 0; i < order.length; i++) {
            sorted.keys()[i] = row.keys()[(int) order[i]];
            sorted.values()[i] = row.values()[(int) order[i]];
            sorted.fields()[i] = fields[(int) order[i]];
        }
        return sorted;
    }
}
