package dev.flinkps.ml.internal.formulas;

import dev.flinkps.ml.internal.batch.ColumnBatch;
import dev.flinkps.publish.ModelView;
import dev.flinkps.table.ParameterTable;
import dev.flinkps.worker.Rows;
import it.unimi.dsi.fastutil.longs.Long2IntOpenHashMap;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The rows that a formula requests, from a view of a model. It reads each once, however often the formula asks for its values. */
public final class ViewedRows implements Rows {
    private final ParameterTable table;
    private long[] keys = {};
    private int count;
    private float[] values = {};
    private @Nullable Long2IntOpenHashMap positions;

    private ViewedRows(ParameterTable table) {
        this.table = table;
    }

    /** One for each of the formula's tables. */
    public static Rows[] of(Formula formula, ColumnBatch batch, ModelView model) {
        List<ParameterTable> tables = formula.tables();
        ViewedRows[] rows = new ViewedRows[tables.size()];
        Arrays.setAll(rows, table -> new ViewedRows(tables.get(table)));
        formula.request(batch, (table, keys) -> {
            for (ViewedRows viewed : rows) {
                if (viewed.table.name().equals(table.name())) {
                    viewed.add(keys);
                    return;
                }
            }
        });
        for (ViewedRows viewed : rows) {
            viewed.readFrom(model);
        }
        return rows;
    }

    private void add(long[] more) {
        if (count == 0) {
            // It is full, so it is copied before anything is added.
            keys = more;
        } else {
            keys = count + more.length <= keys.length ? keys : Arrays.copyOf(keys, 2 * (count + more.length));
            System.arraycopy(more, 0, keys, count, more.length);
        }
        count += more.length;
    }

    private void readFrom(ModelView model) {
        keys = keys.length == count ? keys : Arrays.copyOf(keys, count);
        values = new float[Math.multiplyExact(count, table.width())];
        model.read(table.name(), keys, table.width(), values);
    }

    @Override
    public float value(int position, int column) {
        return values[position * table.width() + column];
    }

    @Override
    public void read(int position, float[] row) {
        System.arraycopy(values, position * table.width(), row, 0, row.length);
    }

    @Override
    public void push(int position, int column, float value) {
        throw new UnsupportedOperationException("scoring pushes nothing");
    }

    @Override
    public int positionOf(long key) {
        if (positions == null) {
            positions = new Long2IntOpenHashMap(keys, IntStream.range(0, count).toArray());
            positions.defaultReturnValue(-1);
        }
        return positions.get(key);
    }
}
