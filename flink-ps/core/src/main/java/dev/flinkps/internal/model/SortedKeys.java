package dev.flinkps.internal.model;

import it.unimi.dsi.fastutil.longs.LongArrays;

/** Keys in ascending order, with the place that each had before. */
record SortedKeys(long[] keys, long[] places) {
    private static final int KEYS_PER_BUCKET = 4;
    private static final int MOST_TO_INSERT = 32;

    /** Hashes spread evenly over their range, so one pass puts each in a bucket of a few, where a general sort needs several. */
    static SortedKeys of(long[] unsorted, int count) {
        long lowest = Long.MAX_VALUE;
        long highest = Long.MIN_VALUE;
        for (int i = 0; i < count; i++) {
            lowest = Math.min(lowest, unsorted[i]);
            highest = Math.max(highest, unsorted[i]);
        }
        int bits = Integer.SIZE - Integer.numberOfLeadingZeros(count / KEYS_PER_BUCKET + 1);
        int shift = Math.max(0, Long.SIZE - Long.numberOfLeadingZeros(highest - lowest) - bits);
        int[] next = startsOfBuckets(unsorted, count, lowest, shift, 1 << bits);
        SortedKeys sorted = new SortedKeys(new long[count], new long[count]);
        for (int i = 0; i < count; i++) {
            int at = next[(int) ((unsorted[i] - lowest) >>> shift)]++;
            sorted.keys[at] = unsorted[i];
            sorted.places[at] = i;
        }
        for (int bucket = 0; bucket < 1 << bits; bucket++) {
            sorted.sort(bucket == 0 ? 0 : next[bucket - 1], next[bucket]);
        }
        return sorted;
    }

    private static int[] startsOfBuckets(long[] keys, int count, long lowest, int shift, int buckets) {
        int[] starts = new int[buckets + 1];
        for (int i = 0; i < count; i++) {
            starts[(int) ((keys[i] - lowest) >>> shift) + 1]++;
        }
        for (int bucket = 1; bucket <= buckets; bucket++) {
            starts[bucket] += starts[bucket - 1];
        }
        return starts;
    }

    private void sort(int from, int to) {
        if (to - from > MOST_TO_INSERT) {
            LongArrays.radixSort(keys, places, from, to);
            return;
        }
        for (int i = from + 1; i < to; i++) {
            for (int at = i; at > from && keys[at - 1] > keys[at]; at--) {
                LongArrays.swap(keys, at - 1, at);
                LongArrays.swap(places, at - 1, at);
            }
        }
    }
}
