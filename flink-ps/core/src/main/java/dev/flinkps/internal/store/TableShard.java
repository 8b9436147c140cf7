package dev.flinkps.internal.store;

import dev.flinkps.data.BadInputException;
import dev.flinkps.data.DivergenceException;
import dev.flinkps.internal.hash.KeyHash;
import dev.flinkps.internal.keys.Floats;
import dev.flinkps.internal.placement.Sharding;
import dev.flinkps.internal.tables.TableShape;
import dev.flinkps.internal.wire.RowBatch;
import dev.flinkps.table.ParameterTable;
import dev.flinkps.update.UpdateFunction;
import it.unimi.dsi.fastutil.longs.LongSet;
import it.unimi.dsi.fastutil.longs.LongSets;
import java.util.Arrays;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** One server's part of one table: reads rows, and runs the update function on them. */
public final class TableShard {
    /** Keys are looked up this many at a time: enough to overlap cache misses, few enough to stay in the CPU's cache. */
    static final int CHUNK = 256;

    /** Pushed rows, with the cache places that their pull found, or none. */
    public record Pushed(RowBatch rows, int[] hints) {
        public Pushed(RowBatch rows) {
            this(rows, new int[0]);
        }

        int hint(int row) {
            return hints.length == 0 ? -1 : hints[row];
        }
    }

    private final ParameterTable table;
    private final TableShape shape;
    private final int width;
    private final long seed;
    private final RowArray rows;
    private final RowStore store;
    private final int server;
    private final CacheBudget budget;
    private final RowCache cache;
    private final PushMerger merger;
    private final RowCursor newRow;
    private final float[] initialCells;
    private final @Nullable Lifetimes lifetimes;
    private long lookups;
    private LongSet forgotten = LongSets.EMPTY_SET;

    public TableShard(
            ParameterTable table, long seed, RowStore store, Sharding sharding, int server, CacheBudget budget) {
        this.table = table;
        this.store = store;
        this.server = server;
        this.budget = budget;
        shape = TableShape.of(table);
        width = shape.width();
        this.seed = KeyHash.mix(KeyHash.mix(seed) + table.name().hashCode());
        rows = new RowArray(shape.storedCells());
        newRow = new RowCursor(rows, shape).over(new float[shape.pushWidth()], 0);
        initialCells = new float[shape.storedCells()];
        merger = new PushMerger(shape.pushWidth(), table.update().merge());
        cache = new RowCache(rows, store, sharding.of(table), server, budget, this::initialize);
        lifetimes = shape.admits() || shape.evicts() ? new Lifetimes(table, shape, rows, cache) : null;
    }

    public ParameterTable table() {
        return table;
    }

    public TableShape shape() {
        return shape;
    }

    private void initialize(int place, long key) {
        long rowSeed = KeyHash.mix(seed ^ KeyHash.mix(key));
        float[] cells = initialCells;
        int visible = key == shape.rows() - 1 ? shape.lastWidth() : width;
        for (int c = 0; c < visible; c++) {
            cells[c] = table.initializer().value(key, c, KeyHash.mix(rowSeed + c));
        }
        Arrays.fill(cells, visible, width, 0);
        rows.set(place, key, cells);
        table.update().initializeSlots(newRow.at(place, 0));
    }

    private int find(long key, int hint) {
        int place = cache.find(key, hint);
        if (lifetimes != null && lifetimes.isStale(place)) {
            lifetimes.forget(place);
            initialize(place, key);
        }
        return place;
    }

    /** The values of the keys. Leaves in {@code hints} where it found them. */
    public float[] read(long[] keys, int[] hints) {
        lookups += keys.length;
        float[] values = new float[keys.length * width];
        boolean hinted = loadColdRows(keys, keys.length, hints);
        for (int from = 0; from < keys.length; from += CHUNK) {
            int to = Math.min(keys.length, from + CHUNK);
            if (!hinted && width == 1 && lifetimes == null && cache.readFirstValues(keys, from, to, hints, values)) {
                readUnplaced(keys, from, to, hints, values);
            } else {
                fetch(keys, from, to, hints, hinted);
                read(keys, from, to, hints, values);
            }
        }
        return values;
    }

    private void readUnplaced(long[] keys, int from, int to, int[] hints, float[] values) {
        for (int i = from; i < to; i++) {
            if (hints[i] < 0) {
                read(keys, i, i + 1, hints, values);
            }
        }
    }

    /** Says whether it has written hints. */
    private boolean loadColdRows(long[] keys, int count, int[] hints) {
        boolean cold = cache.hasColdRows();
        if (cold) {
            cache.guessOrLoad(keys, count, hints);
        }
        return cold;
    }

    private void fetch(long[] keys, int from, int to, int[] hints, boolean hinted) {
        if (hinted) {
            rows.prefetch(hints, from, to);
        } else {
            cache.guess(keys, from, to, hints);
        }
    }

    private void read(long[] keys, int from, int to, int[] hints, float[] values) {
        for (int i = from; i < to; i++) {
            hints[i] = find(keys[i], hints[i]);

            rows.read(hints[i], width, values, i * width);
        }
    }

    /** Merges the pushes in the order given, then updates each key once. */
    public void apply(List<Pushed> pushes, long round) {
        boolean single = pushes.size() == 1;
        Pushed push = single ? pushes.get(0) : merger.merge(pushes);
        int count = single ? push.rows().keys().length : merger.size();
        int overflowed = single ? -1 : Floats.firstNonFinite(push.rows().values(), 0, count * shape.pushWidth());
        lookups += count;
        if (overflowed >= 0) {
            throw overflow("The merged push", push.rows().keys()[overflowed / shape.pushWidth()], round);
        }
        boolean hinted = push.hints().length > 0;
        Pushed guessed = hinted ? push : new Pushed(push.rows(), new int[count]);
        hinted = hinted || loadColdRows(push.rows().keys(), count, guessed.hints());
        for (int from = 0; from < count; from += CHUNK) {
            int to = Math.min(count, from + CHUNK);
            fetch(push.rows().keys(), from, to, guessed.hints(), hinted);
            update(guessed, from, to, round);
        }
    }

    /** Finding a row may move others, so it updates up to the next wrong hint. That keeps its loop free of slow paths. */
    private void update(Pushed push, int from, int to, long round) {
        long[] keys = push.rows().keys();
        int[] hints = push.hints();
        for (int start = from, end; start < to; start = end) {
            hints[start] = find(keys[start], hints[start]);
            end = start + 1;
            if (!forgotten.isEmpty() && forgotten.contains(keys[start])) {
                continue;
            }
            while (end < to && isAt(keys[end], hints[end]) && (forgotten.isEmpty() || !forgotten.contains(keys[end]))) {
                end++;
            }
            updatePlaced(push, start, end, round);
        }
    }

    private boolean isAt(long key, int hint) {
        return cache.isAt(key, hint) && (lifetimes == null || !lifetimes.isStale(hint));
    }

    private void updatePlaced(Pushed push, int from, int to, long round) {
        UpdateFunction update = table.update();
        RowCursor cursor = new RowCursor(rows, shape).over(push.rows().values(), round);
        int[] places = push.hints();
        for (int i = from; i < to; i++) {
            if (lifetimes == null
                    || lifetimes.sight(
                            places[i], shape.admits() ? push.rows().values()[(i + 1) * shape.pushWidth() - 1] : 1)) {
                update.update(cursor.at(places[i], i));
            }
            if (!cursor.wroteOnlyFinite()) {
                throw overflow("The updated row", push.rows().keys()[i], round);
            }
        }
        for (int i = from; i < to; i++) {
            cache.markChanged(places[i]);
        }
    }

    private BadInputException overflow(String what, long key, long round) {
        return new DivergenceException(what + " of table " + table.name() + ", key " + key + " is not finite in round "
                + round + ". Lower the learning rate or scale the features.");
    }

    /** Sets a row from a saved model: its values and slots, or its values alone. */
    public void load(long key, float[] cells) {
        table.checkKey(key);
        int place = cache.find(key, -1);
        rows.set(place, key, Arrays.copyOf(cells, shape.storedCells()));
        if (lifetimes != null) {
            lifetimes.sight(place, table.sightingsToAdmit());
        }
        if (cells.length < shape.stride()) {
            table.update().initializeSlots(newRow.at(place, 0));
        }
        cache.markChanged(place);
    }

    /** Sets the values of those rows that are not part of the model yet. */
    public void setIfAbsent(RowBatch batch) {
        for (int row = 0; row < batch.keys().length; row++) {
            int place = find(batch.keys()[row], -1);
            if (!(lifetimes == null ? cache.exists(place) : lifetimes.isAdmitted(place))) {
                load(batch.keys()[row], Arrays.copyOfRange(batch.values(), row * width, (row + 1) * width));
            }
        }
    }

    /** Erases this server's rows of these keys, and from now on drops the pushes to them. They must include those of the last call. */
    public void forget(LongSet keys) {
        keys.forEach(key -> {
            if (!forgotten.contains(key) && sharding().serverOf(key) == server) {
                cache.erase(key);
            }
        });
        forgotten = keys;
    }

    /** Leaves the rest of the cache to the tables that are filled after this one. */
    public void endFilling() {
        budget.nextSharer();
    }

    /** Gives the rows of a restored store, which another update function or a narrower table has written, their new form. It precedes {@link #preload}. */
    public void resetSlots(TableShape stored) {
        SlotReset reset = new SlotReset(stored, shape, table);
        for (int shard = sharding().firstShard(server); shard < sharding().firstShard(server + 1); shard++) {
            reset.rewrite(store, shard);
        }
    }

    /** Must be called once before any other use if the store was restored. */
    public void preload(int second, long horizon, long estimatedRows) {
        if (lifetimes != null) {
            lifetimes.resumeAt(second, horizon);
        }
        cache.preload(table.name(), estimatedRows);
    }

    /** Sets the clock by which rows expire. */
    public void advanceTo(int second) {
        if (lifetimes != null) {
            lifetimes.advanceTo(second);
        }
    }

    /** With those that wait for admission or for the sweep. */
    public long rowCount() {
        return Math.max(0, cache.rowCount);
    }

    public long horizon() {
        return lifetimes == null ? 0 : lifetimes.horizon();
    }

    public long lookups() {
        return lookups;
    }

    public long storeReads() {
        return cache.storeReads;
    }

    public Sharding sharding() {
        return cache.sharding();
    }

    public void flush() {
        cache.flush();
    }

    /** Visits the rows that have changed since the last call, or all, and the keys that have left the model. */
    public void publish(boolean all, RowVisitor changed, RowVisitor evicted) {
        Predicate<float[]> inModel = cells -> lifetimes == null || lifetimes.isInModel(cells);
        cache.forEachChange(
                all,
                (key, cells) -> {
                    if (cells == null || !inModel.test(cells)) {
                        evicted.visit(key, new float[0]);
                    }
                },
                (key, cells) -> {
                    if (inModel.test(cells)) {
                        changed.visit(key, cells);
                    }
                });
    }

    public void forEachRow(RowVisitor visitor) {
        Lifetimes rule = lifetimes;
        cache.forEachRow(
                rule == null
                        ? visitor
                        : (key, cells) -> {
                            if (rule.isInModel(cells)) {
                                visitor.visit(key, Arrays.copyOf(cells, shape.stride()));
                            }
                        });
    }
}
