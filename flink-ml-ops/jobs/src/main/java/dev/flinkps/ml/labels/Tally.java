package dev.flinkps.ml.labels;

import dev.flinkps.ml.data.Label;
import java.nio.LongBuffer;
import java.util.Arrays;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/** Counts impressions and labels by slices of event time. Tallies add up, so their sum does not depend on who counted what, or when. */
final class Tally {
    /** What one slice holds. */
    static final class Slice {
        long impressions;

        /** Labels with a time in this slice that belong to an impression, and are within its window. */
        long matches;

        long labels;
    }

    /** So much of the past is kept, to know what is usual. */
    private static final int SLICES_KEPT = 4096;

    private static final int MATCHES_KEPT = 1000;
    private static final int TOTALS = 5;

    private final JoinRules rules;
    final NavigableMap<Long, Slice> slices = new TreeMap<>();

    /** The matches, by the {@linkplain Delays#binOf bin} of their delay. */
    final long[] delays = new long[Delays.BINS];

    /** Matches with a label other than 0. */
    long clicks;

    /** Impressions with the id of another one that has other features. */
    long clashes;

    /** The impressions of the slices that are no longer kept. */
    long forgotten;

    /** Slices before this one are kept only for the labels that their impressions cause later. */
    long firstSlice = Long.MIN_VALUE;

    Tally(JoinRules rules) {
        this.rules = rules;
    }

    private Slice at(long slice) {
        return slices.computeIfAbsent(slice, unused -> new Slice());
    }

    void addLabel(long time) {
        at(rules.sliceOf(time)).labels++;
    }

    /** Counts what is now known of an id, in place of what was. */
    void replace(Known before, Known after) {
        add(before, -1);
        add(after, 1);
    }

    private void add(Known known, int sign) {
        if (known.stage() != Known.Stage.OPEN) {
            return;
        }
        Label match = known.match(rules);
        if (match != null && match.value() != 0) {
            clicks += sign;
        }
        if (known.tallied()) {
            long shown = rules.sliceOf(known.time());
            at(shown).impressions += sign;
            if (match != null) {
                long labelled = Math.max(shown, rules.sliceOf(known.labelTime()));
                at(labelled).matches += sign;
                delays[Delays.binOf(labelled - shown)] += sign;
            }
        }
    }

    /** Drops what is not needed to judge the impressions from this time on. */
    void forgetBefore(long time) {
        long keptFrom = rules.sliceOf(time) - SLICES_KEPT;
        long matches = 0;
        for (Map.Entry<Long, Slice> slice :
                slices.headMap(keptFrom, false).descendingMap().entrySet()) {
            matches += slice.getValue().matches;
            if (matches >= MATCHES_KEPT) {
                firstSlice = Math.max(firstSlice, slice.getKey());
                Map<Long, Slice> old = slices.headMap(firstSlice - 2 * rules.slicesInWindow());
                old.values().forEach(each -> forgotten += each.impressions);
                old.clear();
                return;
            }
        }
    }

    long[] stored() {
        LongBuffer out = LongBuffer.allocate(TOTALS + delays.length + 4 * slices.size());
        out.put(clicks).put(clashes).put(forgotten).put(firstSlice).put(slices.size());
        out.put(delays);
        slices.forEach((at, slice) ->
                out.put(at).put(slice.impressions).put(slice.matches).put(slice.labels));
        return out.array();
    }

    void add(long[] stored) {
        LongBuffer in = LongBuffer.wrap(stored);
        clicks += in.get();
        clashes += in.get();
        forgotten += in.get();
        firstSlice = Math.max(firstSlice, in.get());
        long size = in.get();
        for (int bin = 0; bin < delays.length; bin++) {
            delays[bin] += in.get();
        }
        for (long i = 0; i < size; i++) {
            long at = in.get();
            Slice slice = at(at);
            slice.impressions += in.get();
            slice.matches += in.get();
            slice.labels += in.get();
            // A repeat may have moved a record away. Its trace would make the tally depend on the order of arrival.
            if (slice.impressions == 0 && slice.matches == 0 && slice.labels == 0) {
                slices.remove(at);
            }
        }
    }

    /** Returns what is {@linkplain #stored stored}, and starts anew. */
    long[] take() {
        long[] stored = stored();
        slices.clear();
        Arrays.fill(delays, 0);
        clicks = 0;
        clashes = 0;
        return stored;
    }
}
