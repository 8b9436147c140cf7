package dev.flinkps.ml.labels;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/**
 * Sets the labels that came against those that were due, in cells of event time. A cell is a slice with records, or all the empty
 * slices between two such. What is due is measured as <em>exposure</em>: each impression adds 1, spread over the time after it as the
 * delays are. A whole feed thus has a steady rate of labels for its exposure, however the traffic varies.
 */
final class Timeline {
    /** Slices, without the last. */
    record Span(long from, long to) {}

    /** A delay that few impressions have had the time to show is taken as if this share had. */
    private static final double LEAST_SEEN = 0.1;

    private static final long LONGEST_CELL_MILLIS = 600_000;
    private static final int MATCHES_FOR_A_TAIL = 10;

    final Delays delays;

    /**
     * Where the feeds are shorter than a window, the share of the labels that took the last quarter of the longest delay that could
     * be seen. Unless it is small, an unknown number take longer still.
     */
    final double shareAtTheEdge;

    private final long[] shownAt;
    private final long[] shown;
    private final long[] edges;

    /** Sums over the cells before each edge. */
    private final double[] matches;

    private final double[] exposure;
    private final double[] millis;

    /**
     * @param horizon the first slice whose labels may be yet to come
     * @param gaps where labels are known to be missing, which would make the delays seem shorter than they are
     */
    Timeline(Tally tally, JoinRules rules, long horizon, List<Span> gaps) {
        Map<Long, Tally.Slice> known = tally.slices.headMap(horizon);
        shownAt = known.keySet().stream().mapToLong(Long::longValue).toArray();
        shown = known.values().stream().mapToLong(slice -> slice.impressions).toArray();
        edges = edges(tally.firstSlice, horizon, rules);
        delays = delays(tally, gaps);
        shareAtTheEdge = shareAtTheEdge(tally, rules);
        matches = new double[edges.length];
        exposure = new double[edges.length];
        millis = new double[edges.length];
        for (int cell = 0; cell < cells(); cell++) {
            Tally.Slice slice = known.get(edges[cell]);
            matches[cell + 1] = matches[cell] + (slice == null ? 0 : (double) slice.matches);
            double length = (double) (edges[cell + 1] - edges[cell]) * (double) rules.slice();
            millis[cell + 1] = millis[cell] + Math.min(length, (double) Math.max(rules.slice(), LONGEST_CELL_MILLIS));
        }
        for (int bin = 0; bin < Delays.BINS; bin++) {
            if (delays.shareOf(bin) > 0) {
                double[] due = due(edges, bin);
                for (int edge = 0; edge < edges.length; edge++) {
                    exposure[edge] += delays.shareOf(bin) * due[edge];
                }
            }
        }
    }

    private double shareAtTheEdge(Tally tally, JoinRules rules) {
        long last = edges[cells()];
        long end = tally.slices.headMap(last, false).descendingMap().entrySet().stream()
                .filter(slice -> slice.getValue().labels > 0)
                .mapToLong(slice -> slice.getKey() + 1)
                .findFirst()
                .orElse(last);
        long longest = IntStream.range(0, shown.length)
                .filter(i -> shown[i] > 0)
                .mapToLong(i -> end - shownAt[i])
                .findFirst()
                .orElse(Long.MAX_VALUE);
        if (tally.forgotten > 0 || longest <= 0 || longest >= rules.slicesInWindow()) {
            return 0;
        }
        long edge = longest - longest / 4;
        long matched =
                Arrays.stream(tally.delays, Delays.binOf(edge), Delays.BINS).sum();
        return matched < MATCHES_FOR_A_TAIL
                ? 0
                : 1 - delays(tally, List.of(new Span(end, last))).shareBelow(edge);
    }

    private long[] edges(long first, long horizon, JoinRules rules) {
        LongStream.Builder all = LongStream.builder();
        long last = Long.MIN_VALUE;
        for (long slice : shownAt) {
            if (slice >= first) {
                if (slice > last) {
                    all.add(slice);
                }
                last = slice + 1;
                all.add(last);
            }
        }
        if (last < horizon || last == Long.MIN_VALUE) {
            all.add(last == Long.MIN_VALUE ? horizon : Math.min(horizon, last + 2 * rules.slicesInWindow()));
        }
        return all.build().toArray();
    }

    private Delays delays(Tally tally, List<Span> gaps) {
        long[] times = LongStream.concat(
                        gaps.stream().flatMapToLong(gap -> LongStream.of(gap.from, gap.to)),
                        LongStream.of(edges[cells()]))
                .toArray();
        double[] seen = new double[Delays.BINS];
        double most = 1;
        for (int bin = 0; bin < Delays.BINS; bin++) {
            if (tally.delays[bin] > 0) {
                double[] due = due(times, bin);
                seen[bin] = (double) tally.forgotten;
                for (int i = 0; i < due.length; i++) {
                    seen[bin] += i % 2 == 0 ? due[i] : -due[i];
                }
                most = Math.max(most, seen[bin]);
            }
        }
        double[] weights = new double[Delays.BINS];
        for (int bin = 0; bin < Delays.BINS; bin++) {
            weights[bin] = (double) tally.delays[bin] / Math.max(seen[bin], LEAST_SEEN * most);
        }
        return new Delays(weights);
    }

    /** For each of some rising times, how many impressions would have had their label before it, with a delay from this bin. */
    private double[] due(long[] times, int bin) {
        long[] longest = waited(times, Delays.startOf(bin + 1));
        long[] shortest = waited(times, Delays.startOf(bin));
        double width = (double) (Delays.startOf(bin + 1) - Delays.startOf(bin));
        double[] due = new double[times.length];
        for (int i = 0; i < due.length; i++) {
            due[i] = (double) (shortest[i] - longest[i]) / width;
        }
        return due;
    }

    /** The sum of the slices that impressions have waited beyond a delay. It may overflow, which leaves differences exact. */
    private long[] waited(long[] times, long delay) {
        long[] sums = new long[times.length];
        long count = 0;
        long moment = 0;
        int next = 0;
        for (int i = 0; i < times.length; i++) {
            for (; next < shownAt.length && shownAt[next] + delay < times[i]; next++) {
                count += shown[next];
                moment += shown[next] * shownAt[next];
            }
            sums[i] = count * (times[i] - delay) - moment;
        }
        return sums;
    }

    int cells() {
        return edges.length - 1;
    }

    long startOf(int cell) {
        return edges[cell];
    }

    double matches(int from, int to) {
        return matches[to] - matches[from];
    }

    double exposure(int from, int to) {
        return Math.max(0, exposure[to] - exposure[from]);
    }

    /** How long these cells last, without the long pauses among them. */
    double millis(int from, int to) {
        return millis[to] - millis[from];
    }
}
