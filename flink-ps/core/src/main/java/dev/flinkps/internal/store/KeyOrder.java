package dev.flinkps.internal.store;

import dev.flinkps.internal.keys.KeyRanks;
import it.unimi.dsi.fastutil.floats.FloatArrays;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Now and then sorts a cache's rows by key, if their keys are small indices, and then guesses places by rank, without the index. It also
 * keeps a column of the sorted rows' first values, which is small enough for the CPU's cache.
 */
final class KeyOrder {
    private static final int FEWEST_ROWS = 4096;

    /** Wider rows are streams by themselves. */
    private static final int MOST_BYTES_PER_ROW = 128;

    private final RowArray rows;
    private final PlaceIndex index;
    private @Nullable KeyRanks ranks;
    private float[] firstValues = {};
    private int rankedRows;
    private long usedBits;
    private long lookupsWithoutRank;

    KeyOrder(RowArray rows, PlaceIndex index) {
        this.rows = rows;
        this.index = index;
    }

    void onNewRow(long key) {
        usedBits |= key;
    }

    void onChange(int place) {
        if (place < rankedRows) {
            firstValues[place] = rows.cell(place, 0);
        }
    }

    /** Sorts when the lookups that it would have spared have cost about as much as sorting does. Every row may move. */
    void sortIfDue(int size) {
        if (lookupsWithoutRank >= 2L * size) {
            sort(size);
        }
    }

    /** Sorts, if the rows suit that. Every row may move. */
    void sort(int size) {
        if (size == rankedRows
                || size < FEWEST_ROWS
                || rows.bytesPerRow() > MOST_BYTES_PER_ROW
                || !KeyRanks.suits(usedBits, size)) {
            return;
        }
        int[] places = new int[size];
        Arrays.setAll(places, place -> (int) rows.key(place));
        KeyRanks sorted = new KeyRanks();
        sorted.rank(places, size, usedBits);
        index.moveAll(places);
        rows.moveAll(places);
        firstValues = FloatArrays.grow(firstValues, size, 0);
        rankedRows = size;
        for (int place = 0; place < size; place++) {
            onChange(place);
        }
        ranks = sorted;
        lookupsWithoutRank = 0;
    }

    /** For a cache that has begun to evict or to expire, and so to mix its rows up. */
    void giveUp() {
        ranks = null;
        rankedRows = 0;
        usedBits = -1;
    }

    /** Writes for each key a place that is probably its own, or -1. */
    void guess(long[] keys, int from, int to, int[] places) {
        int missing = ranks == null ? to - from : ranks.find(keys, from, to, places);
        lookupsWithoutRank += missing;
        if (missing > (to - from) / 8) {
            index.guess(keys, from, to, places);
        }
    }

    /** Writes the place and the first value of each key that has a rank, and the place -1 for the others. False if too few have. */
    boolean readFirstValues(long[] keys, int from, int to, int[] places, float[] values) {
        int missing = ranks == null ? to - from : ranks.find(keys, from, to, places);
        if (missing > (to - from) / 8) {
            return false;
        }
        lookupsWithoutRank += missing;
        float[] column = firstValues;
        for (int i = from; i < to; i++) {
            values[i] = column[places[i] & ~(places[i] >> 31)];
        }
        return true;
    }
}
