package dev.flinkps.ml.labels;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** Finds the cells of a {@link Timeline} in which labels are much rarer than usual. {@link Gaps} decides whether the feed is to blame. */
final class Dips {
    /** Cells, without the last. */
    record Dip(int from, int to) {}

    /** The two rates between which a cell is placed, as shares of the usual one. Either is as likely at 0.43. */
    static final double WHOLE = 0.8;

    private static final double BROKEN = 0.2;

    /** The log-likelihood that the start of a dip costs, and its end too. */
    private static final double SWITCH = 6;

    private static final int MATCHES_IN_A_BLOCK = 20;
    private static final double WEAK = 0.7;
    private static final int MOST_WEAK_MATCHES = 200;
    private static final int FEWEST_MATCHES = 5;

    private record Block(double matches, double rate) {}

    private final Timeline line;
    private final int from;
    private final int to;
    private final double usual;

    /** How many times more the counts vary than by chance alone, as they do when few users make most of the traffic. */
    final double noise;

    Dips(Timeline line, int from, int to) {
        this.line = line;
        this.from = from;
        this.to = to;
        usual = usualRate();
        noise = usual > 0 ? noise() : 1;
    }

    /** The rate at which the median label came. A gap has no say in it, however long it is. */
    private double usualRate() {
        List<Block> blocks = new ArrayList<>();
        int start = from;
        while (start < to && line.matches(start, start + 1) == 0) {
            start++;
        }
        double total = line.matches(from, to);
        for (int end = start + 1; end <= to && total >= FEWEST_MATCHES; end++) {
            double matches = line.matches(start, end);
            if (matches >= Math.min(total, MATCHES_IN_A_BLOCK)) {
                blocks.add(new Block(matches, matches / Math.max(matches, line.exposure(start, end))));
                start = end;
            }
        }
        blocks.sort(Comparator.comparingDouble(Block::rate));
        double left = blocks.stream().mapToDouble(Block::matches).sum() / 2;
        for (Block block : blocks) {
            left -= block.matches;
            if (left <= 0) {
                return block.rate;
            }
        }
        return 0;
    }

    /** Compares each block with the one before. A gap adds only two large differences, which quantiles pass over. */
    private double noise() {
        List<Double> squares = new ArrayList<>();
        int earlier = -1;
        int start = from;
        for (int end = from + 1; end <= to; end++) {
            // A block ends with a label, so that labels which come in batches do not look like noise.
            if (usual * line.exposure(start, end) >= MATCHES_IN_A_BLOCK && line.matches(end - 1, end) > 0) {
                if (earlier >= 0) {
                    double both = line.matches(earlier, end);
                    double share = line.exposure(start, end) / line.exposure(earlier, end);
                    squares.add(Math.pow(line.matches(start, end) - both * share, 2) / (both * share * (1 - share)));
                }
                earlier = start;
                start = end;
            }
        }
        squares.sort(null);
        int count = squares.size();
        // The divisors are these quantiles of the square of a standard normal variable.
        double middle = count < 10 ? 1 : squares.get(count / 2) / 0.455;
        double tail = count < 50 ? 1 : squares.get(count * 9 / 10) / 2.71;
        // An estimate from few blocks is lowered by its standard error.
        return Math.max(1, Math.max(middle, tail) / (1 + 2.3 / Math.sqrt(Math.max(1, count))));
    }

    /** The log of how much likelier the cell's count is from a broken feed than from a whole one. */
    private double evidence(int cell) {
        return ((WHOLE - BROKEN) * usual * line.exposure(cell, cell + 1)
                        - line.matches(cell, cell + 1) * Math.log(WHOLE / BROKEN))
                / noise;
    }

    /** The likeliest division into whole and broken stretches, by Viterbi's algorithm. */
    List<Dip> find() {
        // By how much the best path that ends in a broken cell beats the best that ends in a whole one.
        double[] lead = new double[to - from + 1];
        for (int cell = from; cell < to; cell++) {
            lead[cell - from + 1] = Math.max(-SWITCH, Math.min(SWITCH, lead[cell - from])) + evidence(cell);
        }
        List<Dip> dips = new ArrayList<>();
        int end = lead[to - from] > 0 ? to : -1;
        for (int edge = to - 1; edge > from; edge--) {
            if (end >= 0 && lead[edge - from] <= -SWITCH) {
                dips.add(new Dip(edge, end));
                end = -1;
            } else if (end < 0 && lead[edge - from] > SWITCH) {
                end = edge;
            }
        }
        if (end >= 0) {
            dips.add(new Dip(from, end));
        }
        return joined(dips);
    }

    /** Chance breaks a long dip into pieces, with a little between them that is hardly better. The dips come last first. */
    private List<Dip> joined(List<Dip> dips) {
        List<Dip> joined = new ArrayList<>();
        for (Dip dip : dips) {
            int last = joined.size() - 1;
            if (last >= 0 && isWeak(dip.to, joined.get(last).from)) {
                joined.set(last, new Dip(dip.from, joined.get(last).to));
            } else {
                joined.add(last < 0 && isWeak(dip.to, to) ? new Dip(dip.from, to) : dip);
            }
        }
        int first = joined.size() - 1;
        if (first >= 0 && isWeak(from, joined.get(first).from)) {
            joined.set(first, new Dip(from, joined.get(first).to));
        }
        return joined;
    }

    private boolean isWeak(int start, int end) {
        double matches = line.matches(start, end);
        return matches < MOST_WEAK_MATCHES * noise && matches < WEAK * usual * line.exposure(start, end);
    }

    /** The cell from which the last ones look like the start of a dip, or the end if they do not. */
    int doubtfulFrom() {
        int start = to;
        double most = SWITCH / 2;
        double sum = 0;
        for (int cell = to - 1; cell >= from && sum > -SWITCH; cell--) {
            sum += evidence(cell);
            if (sum > most) {
                most = sum;
                start = cell;
            }
        }
        return start;
    }
}
