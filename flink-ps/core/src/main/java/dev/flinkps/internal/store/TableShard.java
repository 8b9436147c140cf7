package dev.flinkps.internal.store;

import dev.flinkps.data.BadInputException;
import dev.flinkps.internal.wire.RowBatch;
import dev.flinkps.table.ParameterTable;
import dev.flinkps.update.Merge;
import dev.flinkps.update.UpdateFunction;
import it.unimi.dsi.fastutil.longs.Long2IntOpenHashMap;
import java.util.Arrays;
import java.util.List;

/** One server's part of one table: reads rows, and runs the update function on them. */
public final class TableShard {
    /** Pushed rows, with the cache places that their pull found, or none. */
    public record Pushed(RowBatch rows, int[] hints) {
        public static final int[] NO_HINTS = {};

        int hint(int row) {
            return hints.length == 0 ? -1 : hints[row];
        }
    }

    private final ParameterTable table;
    private final TableShape shape;
    private final int width;
    private final int stride;
    private final long seed;
    private final RowCache cache;
    private final RowCursor cursor;
    private final Long2IntOpenHashMap mergedRowOf = new Long2IntOpenHashMap();

    public TableShard(
            ParameterTable table, long seed, RowStore store, Sharding sharding, int server, CacheBudget budget) {
        this.table = table;
        shape = TableShape.of(table);
        width = shape.width();
        stride = shape.stride();
        this.seed = Sharding.mix(Sharding.mix(seed) + table.name().hashCode());
        cursor = new RowCursor(width, shape.slots());
        cache = new RowCache(store, sharding, server, stride, budget, this::initialize);
        mergedRowOf.defaultReturnValue(-1);
    }

    public TableShape shape() {
        return shape;
    }

    private void initialize(long key, float[] cells, int offset) {
        long rowSeed = Sharding.mix(seed ^ Sharding.mix(key));
        for (int c = 0; c < width; c++) {
            cells[offset + c] = table.initializer().value(key, c, Sharding.mix(rowSeed + c));
        }
        initializeSlots(key, cells, offset);
    }

    private void initializeSlots(long key, float[] cells, int offset) {
        Arrays.fill(cells, offset + width, offset + stride, 0);
        table.update().initializeSlots(cursor.at(key, cells, offset).withoutPush());
    }

    /** The values of the keys. Leaves in {@code hints} where it found them. */
    public float[] read(long[] keys, int[] hints) {
        float[] values = new float[keys.length * width];
        for (int i = 0; i < keys.length; i++) {
            int place = cache.find(keys[i]);
            hints[i] = place;
            Floats.copy(cache.cells(), place * stride, values, i * width, width);
        }
        return values;
    }

    /** Merges the pushes in the order given, then updates each key once. */
    public void apply(List<Pushed> pushes, long round) {
        if (pushes.size() == 1) {
            apply(pushes.get(0), pushes.get(0).rows().keys().length, round);
            return;
        }
        int most = pushes.stream().mapToInt(push -> push.rows().keys().length).sum();
        long[] keys = new long[most];
        int[] hints = new int[most];
        float[] merged = new float[Math.multiplyExact(most, width)];
        Merge merge = table.update().merge();
        mergedRowOf.clear();
        int count = 0;
        for (Pushed push : pushes) {
            long[] pushedKeys = push.rows().keys();
            float[] values = push.rows().values();
            for (int i = 0; i < pushedKeys.length; i++) {
                int row = mergedRowOf.putIfAbsent(pushedKeys[i], count);
                if (row < 0) {
                    keys[count] = pushedKeys[i];
                    hints[count] = push.hint(i);
                    Floats.copy(values, i * width, merged, count++ * width, width);
                    continue;
                }
                for (int c = 0; c < width; c++) {
                    merged[row * width + c] = merge.apply(merged[row * width + c], values[i * width + c]);
                }
                if (!Floats.allFinite(merged, row * width, width)) {
                    throw overflow("The merged push", pushedKeys[i], round);
                }
            }
        }
        apply(new Pushed(new RowBatch(keys, merged), hints), count, round);
    }

    private void apply(Pushed push, int count, long round) {
        long[] keys = push.rows().keys();
        float[] values = push.rows().values();
        UpdateFunction update = table.update();
        for (int i = 0; i < count; i++) {
            int place = cache.find(keys[i], push.hint(i));
            float[] cells = cache.cells();
            update.update(cursor.at(keys[i], cells, place * stride).withPush(round, values, i * width));
            if (!Floats.allFinite(cells, place * stride, width)) {
                throw overflow("The updated row", keys[i], round);
            }
            cache.markChanged(place);
        }
    }

    private BadInputException overflow(String what, long key, long round) {
        return new BadInputException(what + " of table " + table.name() + ", key " + key + " is not finite in round "
                + round + ". Lower the learning rate or scale the features.");
    }

    /** Sets a row from a saved model: its values and slots, or its values alone. */
    public void load(long key, float[] source, boolean withSlots) {
        int place = cache.find(key);
        System.arraycopy(source, 0, cache.cells(), place * stride, withSlots ? stride : width);
        if (!withSlots) {
            initializeSlots(key, cache.cells(), place * stride);
        }
        cache.markChanged(place);
    }

    /** Must be called once before any other use if the store was restored. */
    public void preload() {
        cache.preload();
    }

    public void flush() {
        cache.flush();
    }

    public void forEachRow(RowVisitor visitor) {
        cache.forEachRow(visitor);
    }
}
