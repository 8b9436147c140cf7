package dev.flinkps.internal.store;

import dev.flinkps.table.ParameterTable;

/**
 * Admits and evicts the rows of one table. Each row has two more cells for it: its sightings, and the second of the
 * server's clock after which it has expired.
 *
 * <p>An expired row counts as absent wherever it is met. So when the sweep really deletes it changes no result.
 */
final class Lifetimes {
    static final int CELLS = 2;

    private static final float ADMITTED = -1;
    /** As a float's bits, this and all smaller seconds are not NaN, which a store need not preserve. */
    private static final int NEVER = 0x7f000000;

    private static final int SWEEPS_PER_LIFE = 4;

    private final RowArray rows;
    private final RowCache cache;
    private final int sightingsCell;
    private final int deadlineCell;
    private final int admitAfter;
    private final int idleSeconds;
    private int now;
    private int nextPlace;
    private long sweptSeconds;

    Lifetimes(ParameterTable table, TableShape shape, RowArray rows, RowCache cache) {
        this.rows = rows;
        this.cache = cache;
        sightingsCell = shape.stride();
        deadlineCell = sightingsCell + 1;
        admitAfter = table.sightingsToAdmit();
        idleSeconds = table.idleSeconds();
    }

    /** Whether the row holds something that it must forget. */
    boolean isStale(int place) {
        return rows.cell(place, sightingsCell) != 0 && hasExpired(rows.cell(place, deadlineCell));
    }

    private boolean hasExpired(float deadline) {
        return Float.floatToRawIntBits(deadline) < now;
    }

    /** Counts a push, and says whether to apply it. */
    boolean sight(int place, float sightings) {
        float before = rows.cell(place, sightingsCell);
        boolean admitted = before == ADMITTED || before + sightings >= admitAfter;
        rows.setCell(place, sightingsCell, admitted ? ADMITTED : before + sightings);
        rows.setCell(
                place,
                deadlineCell,
                Float.intBitsToFloat(idleSeconds == 0 ? NEVER : Math.min(NEVER, now + idleSeconds)));
        return admitted;
    }

    boolean isAdmitted(int place) {
        return rows.cell(place, sightingsCell) == ADMITTED;
    }

    boolean isInModel(float[] cells) {
        return cells[sightingsCell] == ADMITTED && !hasExpired(cells[deadlineCell]);
    }

    void resumeAt(int second) {
        now = second;
    }

    /** Moves the clock on, and sweeps a share of the cache and of the store that fits the time. */
    void advanceTo(int second) {
        int period = Math.max(1, idleSeconds / SWEEPS_PER_LIFE);
        long passed = Math.min(period, second - now);
        now = second;
        if (idleSeconds == 0) {
            return;
        }
        for (long left = (cache.size() * passed + period - 1) / period; left > 0 && cache.size() > 0; left--) {
            // Downwards, since a removal fills its place with the last row.
            nextPlace = nextPlace <= 0 || nextPlace > cache.size() ? cache.size() - 1 : nextPlace - 1;
            if (hasExpired(rows.cell(nextPlace, deadlineCell))) {
                cache.remove(nextPlace);
            }
        }
        long shards = cache.shards();
        for (long shard = sweptSeconds * shards / period; shard < (sweptSeconds + passed) * shards / period; shard++) {
            cache.removeStored((int) (shard % shards), cells -> hasExpired(cells[deadlineCell]));
        }
        sweptSeconds += passed;
    }
}
