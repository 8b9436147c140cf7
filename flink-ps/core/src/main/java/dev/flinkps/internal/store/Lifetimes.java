package dev.flinkps.internal.store;

import dev.flinkps.internal.tables.TableShape;
import dev.flinkps.table.ParameterTable;

/**
 * Admits and evicts the rows of one table. Each row has two more cells for it: its sightings, and the second of the
 * server's clock at its last push. That is an int in a float's bits, and too small to be a NaN, which a store need not keep.
 *
 * <p>An expired row counts as absent wherever it is met. So when the sweep really deletes it changes no result.
 */
final class Lifetimes {
    private static final float ADMITTED = -1;

    private static final int SWEEPS_PER_LIFE = 4;

    private final RowArray rows;
    private final RowCache cache;
    private final int sightingsCell;
    private final int lastPushCell;
    private final int admitAfter;
    private final int idleSeconds;
    private int now;
    /** It never moves back, so a longer idle time after a restore revives no row that is yet to be deleted. */
    private long horizon;

    private int nextPlace;
    private long sweptSeconds;

    Lifetimes(ParameterTable table, TableShape shape, RowArray rows, RowCache cache) {
        this.rows = rows;
        this.cache = cache;
        sightingsCell = shape.stride();
        lastPushCell = sightingsCell + 1;
        admitAfter = table.sightingsToAdmit();
        idleSeconds = table.idleSeconds();
    }

    /** Whether the row holds something that it must forget. */
    boolean isStale(int place) {
        return rows.cell(place, sightingsCell) != 0 && hasExpired(rows.cell(place, lastPushCell));
    }

    /** Notes for the next published version that the row is about to go. */
    void forget(int place) {
        if (isAdmitted(place)) {
            cache.changes.onExpired(rows.key(place));
        }
    }

    private boolean hasExpired(float lastPush) {
        return Float.floatToRawIntBits(lastPush) < horizon;
    }

    /** Counts a push, and says whether to apply it. */
    boolean sight(int place, float sightings) {
        float before = rows.cell(place, sightingsCell);
        boolean admitted = before == ADMITTED || before + sightings >= admitAfter;
        rows.setCell(place, sightingsCell, admitted ? ADMITTED : before + sightings);
        rows.setCell(place, lastPushCell, Float.intBitsToFloat(now));
        return admitted;
    }

    boolean isAdmitted(int place) {
        return rows.cell(place, sightingsCell) == ADMITTED;
    }

    boolean isInModel(float[] cells) {
        return cells[sightingsCell] == ADMITTED && !hasExpired(cells[lastPushCell]);
    }

    long horizon() {
        return horizon;
    }

    void resumeAt(int second, long storedHorizon) {
        now = second;
        horizon = storedHorizon;
    }

    /** Moves the clock on, and sweeps a share of the cache and of the store that fits the time. */
    void advanceTo(int second) {
        int period = Math.max(1, idleSeconds / SWEEPS_PER_LIFE);
        long passed = Math.min(period, second - now);
        now = second;
        if (idleSeconds == 0) {
            return;
        }
        horizon = Math.max(horizon, now - idleSeconds);
        for (long left = (cache.size() * passed + period - 1) / period; left > 0 && cache.size() > 0; left--) {
            // Downwards, since a removal fills its place with the last row.
            nextPlace = nextPlace <= 0 || nextPlace > cache.size() ? cache.size() - 1 : nextPlace - 1;
            if (hasExpired(rows.cell(nextPlace, lastPushCell))) {
                forget(nextPlace);
                cache.remove(nextPlace);
            }
        }
        long shards = cache.shards();
        for (long shard = sweptSeconds * shards / period; shard < (sweptSeconds + passed) * shards / period; shard++) {
            cache.removeStored((int) (shard % shards), (key, cells) -> {
                if (hasExpired(cells[lastPushCell]) && cells[sightingsCell] == ADMITTED) {
                    cache.changes.onExpired(key);
                }
                return hasExpired(cells[lastPushCell]);
            });
        }
        sweptSeconds += passed;
    }
}
