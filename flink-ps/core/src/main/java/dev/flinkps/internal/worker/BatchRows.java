package dev.flinkps.internal.worker;

import dev.flinkps.data.BadInputException;
import dev.flinkps.data.DivergenceException;
import dev.flinkps.internal.check.Check;
import dev.flinkps.internal.keys.DistinctKeys;
import dev.flinkps.internal.keys.Floats;
import dev.flinkps.internal.placement.Sharding;
import dev.flinkps.internal.wire.RowBatch;
import dev.flinkps.table.NonFinite;
import dev.flinkps.table.ParameterTable;
import dev.flinkps.update.Merge;
import dev.flinkps.worker.Rows;
import it.unimi.dsi.fastutil.booleans.BooleanArrays;
import it.unimi.dsi.fastutil.floats.FloatArrays;
import it.unimi.dsi.fastutil.ints.IntArrays;
import java.util.Arrays;
import java.util.BitSet;

/** One batch's keys, values and pushes for one table, with each key once. Reused from batch to batch. */
final class BatchRows implements Rows {

    private final ParameterTable table;
    private final Sharding sharding;
    private final int width;
    private final int pushWidth;
    private final Merge merge;
    private final DistinctKeys rows = new DistinctKeys();
    /** Rows from here on were added for pushes alone. */
    private int pulledRows;

    private final int[][] rowsOfServer;
    private final int[] countOfServer;
    private float[] values = {};
    private float[] pushes = {};
    private boolean[] rowPushed = {};
    /** Only for tables with admission. */
    private int[] requestsOfRow = {};
    /** Only for merges in which a cell's initial 0 would count as a push. */
    private final BitSet cellPushed = new BitSet();

    BatchRows(ParameterTable table, Sharding sharding) {
        this.table = table;
        this.sharding = sharding.of(table);
        width = table.width();
        pushWidth = width + table.update().extraColumns();
        merge = table.update().merge();

        rowsOfServer = new int[sharding.servers()][0];
        countOfServer = new int[sharding.servers()];
    }

    void clear() {
        Arrays.fill(pushes, 0, rows.size() * pushWidth, 0);
        Arrays.fill(rowPushed, 0, rows.size(), false);
        Arrays.fill(countOfServer, 0);
        cellPushed.clear();
        rows.clear();
    }

    void request(long[] keys) {
        rows.add(keys);
    }

    void closeRequest() {

        rows.close();
        pulledRows = rows.size();
        admitRowsFrom(0);
        if (table.sightingsToAdmit() > 1) {
            requestsOfRow = new int[pulledRows];
            for (int position = 0; position < rows.positions(); position++) {
                requestsOfRow[rows.rowAt(position)]++;
            }
        }
    }

    /** Gives new rows their cells and their server. */
    private void admitRowsFrom(int first) {
        if (rows.size() > ParameterTable.MAX_CELLS / pushWidth) {
            throw new BadInputException("One batch touches " + rows.size() + " rows of table " + table.name()
                    + ", past the limit of 1 GiB. Use smaller batches.");
        }
        values = FloatArrays.grow(values, rows.size() * width);
        pushes = FloatArrays.grow(pushes, rows.size() * pushWidth);
        rowPushed = BooleanArrays.grow(rowPushed, rows.size());
        long[] keys = rows.keys();
        for (int row = first, end = rows.size(); row < end; row++) {
            table.checkKey(keys[row]);
            int server = sharding.serverOf(keys[row]);
            int count = countOfServer[server]++;
            if (count == rowsOfServer[server].length) {
                rowsOfServer[server] = IntArrays.grow(rowsOfServer[server], count + 1);
            }
            rowsOfServer[server][count] = row;
        }
    }

    int pulledRows() {
        return pulledRows;
    }

    /** As if every row that was pulled were also pushed to. */
    long bytesMoved() {
        return (long) rows.size() * (Long.BYTES + pushWidth * Float.BYTES) + (long) pulledRows * width * Float.BYTES;
    }

    long[] keysFor(int server) {
        return keysOf(rowsOfServer[server], countOfServer[server]);
    }

    private long[] keysOf(int[] selected, int count) {
        long[] keys = rows.keys();
        long[] result = new long[count];
        for (int i = 0; i < count; i++) {
            result[i] = keys[selected[i]];
        }
        return result;
    }

    void receive(int server, float[] received) {
        Floats.scatter(received, width, rowsOfServer[server], values);
    }

    private int rowAt(int position) {
        // Those of positionOf are negative, so that a position just past the request is an error, not some other row.
        return position >= 0
                ? rows.rowAt(Check.index("position", position, rows.positions(), table.name()))
                : Check.index("key", ~position, rows.size(), table.name());
    }

    @Override
    public float value(int position, int column) {
        return values[pulledRowAt(position) * width + Check.index("column", column, width, table.name())];
    }

    @Override
    public void read(int position, float[] row) {
        Check.index("column", Math.max(0, row.length - 1), width, table.name());
        System.arraycopy(values, pulledRowAt(position) * width, row, 0, row.length);
    }

    private int pulledRowAt(int position) {
        int row = rowAt(position);
        if (row >= pulledRows) {
            throw new BadInputException("The worker read key " + rows.keys()[row] + " of table " + table.name()
                    + " without requesting it.");
        }
        return row;
    }

    @Override
    public void push(int position, int column, float value) {
        int row = rowAt(position);
        int cell = row * pushWidth + Check.index("column", column, pushWidth, table.name());
        rowPushed[row] = true;
        if (merge == Merge.SUM) {
            pushes[cell] += value;
        } else {
            pushes[cell] = cellPushed.get(cell) ? merge.apply(pushes[cell], value) : value;
            cellPushed.set(cell);
        }
    }

    @Override
    public void push(int position, int column, float first, float second, float third) {
        if (merge != Merge.SUM || column < 0 || column > pushWidth - 3) {
            Rows.super.push(position, column, first, second, third);
            return;
        }
        int row = rowAt(position);
        int cell = row * pushWidth + column;
        rowPushed[row] = true;
        pushes[cell] += first;
        pushes[cell + 1] += second;
        pushes[cell + 2] += third;
    }

    @Override
    public void push(int position, float[] cells) {
        if (merge != Merge.SUM || cells.length == 0 || cells.length > pushWidth) {
            Rows.super.push(position, cells);
            return;
        }
        int row = rowAt(position);
        int start = row * pushWidth;
        rowPushed[row] = true;
        for (int column = 0; column < cells.length; column++) {
            pushes[start + column] += cells[column];
        }
    }

    @Override
    public void pushToEach(int position, int count, float[] cells) {
        // Three cells are a gradient with its two statistics. A loop over the cells would cost more than adding them
        // does.
        if (merge != Merge.SUM
                || cells.length != 3
                || pushWidth < 3
                || position < 0
                || count > rows.positions() - position) {
            Rows.super.pushToEach(position, count, cells);
            return;
        }
        float first = cells[0];
        float second = cells[1];
        float third = cells[2];
        for (int at = position; at < position + count; at++) {
            int row = rows.rowAt(at);
            int cell = row * pushWidth;
            rowPushed[row] = true;
            pushes[cell] += first;
            pushes[cell + 1] += second;
            pushes[cell + 2] += third;
        }
    }

    @Override
    public int positionOf(long key) {
        int known = rows.size();
        int row = rows.rowOf(key);
        if (row == known) {
            admitRowsFrom(known);
        }
        return ~row;
    }

    /** Takes back the pushes that are not finite and counts them, or fails, as the table asks. */
    int dropNonFinite(long round) {
        int dropped = 0;
        int end = rows.size() * pushWidth;
        for (int cell = Floats.firstNonFinite(pushes, 0, end);
                cell >= 0;
                cell = Floats.firstNonFinite(pushes, (cell / pushWidth + 1) * pushWidth, end)) {
            if (table.nonFinite() == NonFinite.FAIL) {
                throw new DivergenceException(
                        "The push to table " + table.name() + ", key " + rows.keys()[cell / pushWidth] + " in round "
                                + round + " is NaN or infinite. Lower the learning rate or scale the features.");
            }
            rowPushed[cell / pushWidth] = false;
            dropped++;
        }
        return dropped;
    }

    RowBatch pushFor(int server) {
        int[] routed = rowsOfServer[server];
        int count = 0;
        // The list is not needed again, so it shrinks in place to the rows that were pushed to.
        for (int i = 0; i < countOfServer[server]; i++) {
            if (rowPushed[routed[i]]) {
                routed[count++] = routed[i];
            }
        }
        float[] pushed = Floats.gather(pushes, pushWidth, routed, count);
        if (table.sightingsToAdmit() > 1) {
            pushed = Floats.withColumn(pushed, pushWidth, i -> routed[i] < pulledRows ? requestsOfRow[routed[i]] : 1);
        }
        return rows.size() == pulledRows && count == countOfServer[server]
                ? RowBatch.forPulledKeys(pushed)
                : new RowBatch(keysOf(routed, count), pushed);
    }
}
