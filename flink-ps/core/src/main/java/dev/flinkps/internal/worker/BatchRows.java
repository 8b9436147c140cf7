package dev.flinkps.internal.worker;

import dev.flinkps.data.BadInputException;
import dev.flinkps.internal.store.Floats;
import dev.flinkps.internal.store.Sharding;
import dev.flinkps.internal.wire.RowBatch;
import dev.flinkps.table.NonFinite;
import dev.flinkps.table.ParameterTable;
import dev.flinkps.update.Merge;
import dev.flinkps.worker.Rows;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.longs.Long2IntOpenHashMap;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Objects;
import java.util.function.LongConsumer;
import java.util.stream.Stream;

/** One batch's keys, values and pushes for one table, with each key once. Reused from batch to batch. */
final class BatchRows implements LongConsumer, Rows {
    private static final int MAX_CELLS = 1 << 28;

    private final ParameterTable table;
    private final Sharding sharding;
    private final int width;
    private final Merge merge;
    private final Long2IntOpenHashMap firstPosition = new Long2IntOpenHashMap(16, 0.5f);
    private final IntArrayList[] rowsOfServer;

    private int[] rowAt = new int[16];
    private int positions;
    private long[] keys = new long[16];
    private int rows;
    /** Rows from here on were added for pushes alone. Negative while the request is open. */
    private int pulledRows = -1;

    private float[] values = {};
    private float[] pushes = {};
    private boolean[] rowPushed = {};
    /** Only for merges in which a cell's initial 0 would count as a push. */
    private final BitSet cellPushed = new BitSet();

    BatchRows(ParameterTable table, Sharding sharding) {
        this.table = table;
        this.sharding = sharding;
        width = table.width();
        merge = table.update().merge();
        firstPosition.defaultReturnValue(-1);
        rowsOfServer =
                Stream.generate(IntArrayList::new).limit(sharding.servers()).toArray(IntArrayList[]::new);
    }

    void clear() {
        firstPosition.clear();
        Arrays.stream(rowsOfServer).forEach(IntArrayList::clear);
        Arrays.fill(pushes, 0, rows * width, 0);
        Arrays.fill(rowPushed, 0, rows, false);
        cellPushed.clear();
        positions = 0;
        rows = 0;
        pulledRows = -1;
    }

    @Override
    public void accept(long key) {
        if (pulledRows >= 0) {
            throw new IllegalStateException("Keys can be requested only during Worker.request.");
        }
        add(key);
    }

    private void add(long key) {
        int first = firstPosition.putIfAbsent(key, positions);
        if (positions == rowAt.length) {
            rowAt = Arrays.copyOf(rowAt, 2 * positions);
        }
        if (first < 0) {
            if (rows == keys.length) {
                keys = Arrays.copyOf(keys, 2 * rows);
            }
            keys[rows] = key;
        }
        rowAt[positions++] = first < 0 ? rows++ : rowAt[first];
    }

    void closeRequest() {
        pulledRows = rows;
        makeRoom();
        for (int row = 0; row < rows; row++) {
            route(row);
        }
    }

    private void route(int row) {
        rowsOfServer[rowsOfServer.length == 1 ? 0 : sharding.serverOf(keys[row])].add(row);
    }

    private void makeRoom() {
        if (rows <= rowPushed.length) {
            return;
        }
        if (rows > MAX_CELLS / width) {
            throw new BadInputException("One batch touches " + rows + " rows of table " + table.name()
                    + ", past the limit of 1 GiB. Use smaller batches.");
        }
        int capacity = Math.min(MAX_CELLS / width, rows + rows / 2);
        values = Arrays.copyOf(values, capacity * width);
        pushes = Arrays.copyOf(pushes, capacity * width);
        rowPushed = Arrays.copyOf(rowPushed, capacity);
    }

    long[] keysFor(int server) {
        return keysOf(rowsOfServer[server]);
    }

    private long[] keysOf(IntArrayList selected) {
        long[] result = new long[selected.size()];
        for (int i = 0; i < result.length; i++) {
            result[i] = keys[selected.getInt(i)];
        }
        return result;
    }

    void receive(int server, float[] received) {
        IntArrayList selected = rowsOfServer[server];
        for (int i = 0; i < selected.size(); i++) {
            Floats.copy(received, i * width, values, selected.getInt(i) * width, width);
        }
    }

    @Override
    public float value(int position, int column) {
        int row = rowAt[Objects.checkIndex(position, positions)];
        if (row >= pulledRows) {
            throw new IllegalStateException(
                    "Key " + keys[row] + " of table " + table.name() + " was read but not requested.");
        }
        return values[row * width + Objects.checkIndex(column, width)];
    }

    @Override
    public void push(int position, int column, float value) {
        int row = rowAt[Objects.checkIndex(position, positions)];
        int cell = row * width + Objects.checkIndex(column, width);
        rowPushed[row] = true;
        if (merge == Merge.SUM) {
            pushes[cell] += value;
        } else {
            pushes[cell] = cellPushed.get(cell) ? merge.apply(pushes[cell], value) : value;
            cellPushed.set(cell);
        }
    }

    @Override
    public int positionOf(long key) {
        int position = firstPosition.get(key);
        if (position >= 0) {
            return position;
        }
        add(key);
        makeRoom();
        route(rows - 1);
        return positions - 1;
    }

    /** Takes back the pushes that are not finite and counts them, or fails, as the table asks. */
    int dropNonFinite(long round) {
        if (Floats.allFinite(pushes, 0, rows * width)) {
            return 0;
        }
        int dropped = 0;
        for (int row = 0; row < rows; row++) {
            if (!Floats.allFinite(pushes, row * width, width)) {
                if (table.nonFinite() == NonFinite.FAIL) {
                    throw new BadInputException(
                            "The push to table " + table.name() + ", key " + keys[row] + " in round " + round
                                    + " is NaN or infinite. Lower the learning rate or scale the features.");
                }
                rowPushed[row] = false;
                dropped++;
            }
        }
        return dropped;
    }

    RowBatch pushFor(int server) {
        IntArrayList routed = rowsOfServer[server];
        IntArrayList pushed = new IntArrayList(routed.size());
        for (int i = 0; i < routed.size(); i++) {
            if (rowPushed[routed.getInt(i)]) {
                pushed.add(routed.getInt(i));
            }
        }
        float[] result = new float[pushed.size() * width];
        for (int i = 0; i < pushed.size(); i++) {
            Floats.copy(pushes, pushed.getInt(i) * width, result, i * width, width);
        }
        return rows == pulledRows && pushed.size() == routed.size()
                ? RowBatch.forPulledKeys(result)
                : new RowBatch(keysOf(pushed), result);
    }
}
