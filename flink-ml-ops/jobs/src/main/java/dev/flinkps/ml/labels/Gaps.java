package dev.flinkps.ml.labels;

import dev.flinkps.ml.labels.Dips.Dip;
import dev.flinkps.ml.labels.Timeline.Span;
import java.time.Duration;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/** The times in which the label feed lost all or most of its labels, and what that means for each impression. */
final class Gaps {
    /** An impression is learned if its label is at most this likely to have been lost. */
    private static final double TOLERATED = 0.02;

    /** A gap has less than this share of the rate on either side of it. A rate that halves is thus no gap. */
    private static final double MOST_LEFT = 0.45;

    /** The log-likelihood that proves a gap. The feed's start and end need half of it, since chance has only one try at each. */
    private static final double PROOF = 14;

    /** Likewise, that more than half of the labels are missing. */
    private static final double PROOF_OF_MOST = 3;

    /** A lower rate is the true one if it keeps a fifth of the labels for some hours, or more than a trickle for a day. */
    private static final double FIFTH = 0.2;

    private static final double HOURS = (double) Duration.ofHours(6).toMillis();
    private static final double TRICKLE = 0.02;
    private static final double DAY = (double) Duration.ofDays(1).toMillis();

    private static final int MATCHES_BESIDE = 300;
    private static final int MATCHES_FOR_A_RATE = 30;
    private static final int FEWEST_BESIDE = 5;
    private static final int IMPRESSIONS_TO_DOUBT_A_START = 50;
    private static final int DEPTH = 3;

    /** The cells on one side of a dip. */
    private record Side(double matches, double exposure, int cells) {
        double rate() {
            return matches / Math.max(matches, exposure);
        }
    }

    private final JoinRules rules;
    private final Timeline line;
    private final boolean goesOn;
    private final BitSet inDips = new BitSet();

    /** The end of each by its start, in slices. */
    private final NavigableMap<Long, Long> gaps = new TreeMap<>();

    /** The first cell of which it is too early to say whether it is in a gap. */
    private int undecided;

    private Gaps(JoinRules rules, Timeline line, boolean goesOn) {
        this.rules = rules;
        this.line = line;
        this.goesOn = goesOn;
        undecided = line.cells();
        Dips all = new Dips(line, 0, line.cells());
        search(all, DEPTH);
        if (goesOn) {
            int doubtful = mayStartLate() ? 0 : all.doubtfulFrom();
            if (doubtful < line.cells() && !reachesTheEnd()) {
                undecided = Math.min(undecided, doubtful);
            }
        }
    }

    /**
     * @param labels the time up to which all labels are in the tally
     * @param goesOn whether impressions keep coming, so that a doubt will be settled by waiting
     */
    static Gaps in(Tally tally, JoinRules rules, long labels, boolean goesOn) {
        long horizon = rules.sliceOf(JoinRules.plus(labels, 1));
        Gaps first = new Gaps(rules, new Timeline(tally, rules, horizon, List.of()), goesOn);
        List<Span> found = new ArrayList<>();
        first.gaps.forEach((from, to) -> found.add(new Span(from, to)));
        return found.isEmpty() ? first : new Gaps(rules, new Timeline(tally, rules, horizon, found), goesOn);
    }

    private boolean reachesTheEnd() {
        return !gaps.isEmpty() && gaps.lastEntry().getValue() == line.startOf(line.cells());
    }

    /** Too few labels have come to know their rate, but so far it suggests that some were due before the first. */
    private boolean mayStartLate() {
        int first = 0;
        while (first < line.cells() && line.matches(0, first + 1) == 0) {
            first++;
        }
        double matches = line.matches(0, line.cells());
        double before = line.exposure(0, first);
        return matches < MATCHES_FOR_A_RATE
                && before >= IMPRESSIONS_TO_DOUBT_A_START
                && before * matches >= FEWEST_BESIDE * line.exposure(first, line.cells());
    }

    private void search(Dips among, int depth) {
        List<Dip> dips = among.find();
        dips.forEach(dip -> inDips.set(dip.from(), dip.to()));
        List<Dip> harmless = new ArrayList<>();
        for (Dip dip : dips) {
            if (!judge(dip, among.noise)) {
                harmless.add(dip);
            }
        }
        harmless.forEach(dip -> inDips.clear(dip.from(), dip.to()));
        // A quiet night is no gap, but there may be one in it.
        if (depth > 1) {
            harmless.forEach(dip -> search(new Dips(line, dip.from(), dip.to()), depth - 1));
        }
    }

    /** Says whether it is a gap, or may yet turn out to be one. */
    private boolean judge(Dip dip, double noise) {
        Side before = side(dip.from() - 1, -1);
        Side after = side(dip.to(), 1);
        List<Side> sides = List.of(before, after).stream()
                .filter(side -> side.matches >= FEWEST_BESIDE)
                .toList();
        double matches = line.matches(dip.from(), dip.to());
        double exposure = line.exposure(dip.from(), dip.to());
        double left = matches
                / (exposure * sides.stream().mapToDouble(Side::rate).min().orElse(0));
        double millis = line.millis(dip.from(), dip.to());
        if (sides.isEmpty()
                || !(left < MOST_LEFT)
                || (left >= FIFTH && millis >= HOURS)
                || (left >= TRICKLE && millis >= DAY)
                || sides.stream().allMatch(side -> isOnlyMoreTraffic(dip, side))) {
            return false;
        }
        double proof = dip.from() == 0 || (dip.to() == line.cells() && !goesOn) ? PROOF / 2 : PROOF;
        Side both = new Side(before.matches + after.matches, before.exposure + after.exposure, 0);
        boolean proven = evidence(matches, Dips.WHOLE * exposure, both) >= noise * proof
                && evidence(matches, exposure / 2, both) >= noise * PROOF_OF_MOST
                && sides.stream().allMatch(side -> evidence(matches, Dips.WHOLE * exposure, side) >= noise * proof / 2)
                && !isMadeUpFor(dip);
        boolean outage = proven && left < TRICKLE && millis > (double) rules.window();
        if (goesOn && after.matches < MATCHES_FOR_A_RATE && !outage) {
            undecided = Math.min(undecided, dip.from());
            return true;
        }
        if (proven) {
            gaps.put(line.startOf(dip.from()), line.startOf(dip.to()));
        }
        return proven;
    }

    private Side side(int start, int step) {
        double matches = 0;
        double exposure = 0;
        int cells = 0;
        for (int cell = start; cell >= 0 && cell < line.cells() && matches < MATCHES_BESIDE; cell += step) {
            if (!inDips.get(cell)) {
                matches += line.matches(cell, cell + 1);
                exposure += line.exposure(cell, cell + 1);
                cells++;
            }
        }
        return new Side(matches, exposure, cells);
    }

    /** The log-likelihood ratio for a lower rate in the dip than on that side. */
    private static double evidence(double matches, double exposure, Side side) {
        double all = matches + side.matches;
        double expected = all * exposure / (exposure + side.exposure);
        return (matches == 0 ? 0 : matches * Math.log(matches / expected))
                + side.matches * Math.log(side.matches / (all - expected));
    }

    /** A crawler adds impressions that nobody clicks, while the labels come as fast as ever. */
    private boolean isOnlyMoreTraffic(Dip dip, Side side) {
        return line.matches(dip.from(), dip.to()) / (dip.to() - dip.from()) >= 0.6 * side.matches / side.cells;
    }

    /** Labels that get their times in batches leave empty stretches, but then the missing ones are right beside them. */
    private boolean isMadeUpFor(Dip dip) {
        int around = 4 * (dip.to() - dip.from()) + 4;
        int from = Math.max(0, dip.from() - around);
        int to = Math.min(line.cells(), dip.to() + around);
        double rate = line.matches(from, to) / line.exposure(from, to);
        double surplus = 0;
        for (int cell : new int[] {dip.from() - 2, dip.from() - 1, dip.to(), dip.to() + 1}) {
            if (cell >= 0 && cell < line.cells()) {
                double due = rate * line.exposure(cell, cell + 1);
                double more = line.matches(cell, cell + 1) - due;
                surplus += more > Math.max(due / 2, 3 * Math.sqrt(due + 1)) ? more : 0;
            }
        }
        return surplus > 0.6 * (rate * line.exposure(dip.from(), dip.to()) - line.matches(dip.from(), dip.to()));
    }

    /** The time up to which impressions can be judged now. */
    long decidedUntil() {
        if (undecided == line.cells()) {
            return Long.MAX_VALUE;
        }
        return (line.startOf(undecided) - 1 - line.delays.covering(1 - TOLERATED)) * rules.slice();
    }

    /** Whether labels were still coming after the longest delay that the feeds can show. No impression's label is then known. */
    boolean delaysOutlastTheFeeds() {
        return line.shareAtTheEdge > 2 * TOLERATED;
    }

    /** Whether the impression's label may well have been lost. It does not depend on whether one came, which would bias what is left. */
    boolean hide(Closed impression) {
        long shown = rules.sliceOf(impression.time());
        long seen = impression.seenUntil() >= rules.endOfWindow(impression.time())
                ? shown + 2 * rules.slicesInWindow()
                : rules.sliceOf(Math.max(impression.time(), impression.seenUntil()));
        double lost = 1 - line.delays.shareBelow(seen - shown);
        for (Map.Entry<Long, Long> gap :
                gaps.headMap(seen, true).descendingMap().entrySet()) {
            if (gap.getValue() < shown) {
                break;
            }
            // A gap starts and ends within the slices beside it.
            lost += line.delays.shareBelow(Math.min(seen, gap.getValue() + 1) - shown)
                    - line.delays.shareBelow(gap.getKey() - 1 - shown);
        }
        return lost > TOLERATED || delaysOutlastTheFeeds();
    }
}
