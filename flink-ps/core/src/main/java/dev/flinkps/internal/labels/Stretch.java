package dev.flinkps.internal.labels;

import dev.flinkps.metric.LabelTally;
import dev.flinkps.metric.Metrics;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** What {@link LabelTally} has recorded over some stretch of training. */
record Stretch(Metrics metrics) {
    static final Stretch NONE = new Stretch(Metrics.NONE);

    /**
     * How many of some examples were events of one kind, such as clicks. A failing feed of labels makes events vanish.
     *
     * @param silence the examples at the ends of the batches that came after the last event, beyond what chance explains
     */
    record Share(String name, double events, double of, double silence) {
        double rate() {
            return events / Math.max(1, of);
        }

        /** A rate that the true one is hardly below. */
        double atLeast() {
            return Math.pow(Math.max(0, Math.sqrt(events) - 1), 2) / Math.max(1, of);
        }

        double atMost() {
            return Math.pow(Math.sqrt(events + 1) + 1, 2) / Math.max(1, of);
        }
    }

    /** So many examples of two classes, in the proportion that the model expected here. */
    Stretch asExpected(long examples) {
        double positives = metrics.mean(LabelTally.EXPECTED) * (double) examples;
        return new Stretch(Metrics.NONE
                .plus(LabelTally.LOSS, loss() * (double) examples, examples)
                .plus(LabelTally.CLASS + 0, (double) examples - positives, examples)
                .plus(LabelTally.CLASS + 1, positives, examples));
    }

    Stretch plus(Stretch other) {
        return new Stretch(metrics.plus(other.metrics));
    }

    long examples() {
        return metrics.count(LabelTally.LOSS);
    }

    double loss() {
        return metrics.mean(LabelTally.LOSS);
    }

    boolean hasExpectations() {
        return metrics.count(LabelTally.EXPECTED) > 0;
    }

    /** Zero for labels that are numbers. */
    int classes() {
        int classes = 0;
        while (metrics.count(LabelTally.CLASS + classes) > 0) {
            classes++;
        }
        return classes;
    }

    /** They have the same order in all stretches with as many classes. */
    List<Share> shares(int classes) {
        double all = (double) examples();
        if (classes == 0) {
            return List.of(
                    outside(0, "are not 0", (double) sized()),
                    new Share(
                            "differ from the one before",
                            metrics.sum(LabelTally.CHANGES),
                            (double) metrics.count(LabelTally.CHANGES),
                            0));
        }
        List<Share> shares = new ArrayList<>();
        for (int each = 0; each < classes; each++) {
            String name = classes == 2 ? "are " + (1 - each) : "are not of class " + each;
            shares.add(outside(each, name, all - metrics.sum(LabelTally.CLASS + each)));
        }
        return shares;
    }

    private Share outside(int oneClass, String name, double events) {
        double all = (double) examples();
        double runs = metrics.sum(LabelTally.RUN + oneClass);
        double byChance = 2 * (double) metrics.count(LabelTally.RUN + oneClass) * (all - runs) / Math.max(1, events);
        return new Share(name, events, all, Math.max(0, runs - byChance));
    }

    /** The labels outside the largest class, or the numbers that are not 0. The noise of a loss depends on their count. */
    double rareLabels() {
        int classes = classes();
        return shares(classes).stream()
                .limit(Math.max(1, classes))
                .mapToDouble(Share::events)
                .min()
                .orElse(0);
    }

    boolean isAllZero() {
        return shares(classes()).get(0).events() == 0;
    }

    /** How many numbers are not 0, and so have a size. */
    long sized() {
        return metrics.count(LabelTally.SIZE);
    }

    /** The mean logarithm of the numbers' sizes, which one wild label hardly moves. */
    double size() {
        return metrics.mean(LabelTally.SIZE);
    }

    double spreadOfSize() {
        return Math.sqrt(Math.max(0, metrics.mean(LabelTally.SIZE_SQUARES) - size() * size()));
    }

    boolean isComparable() {
        return metrics.count(LabelTally.COMPARABLE) > 0;
    }

    /** The loss here of the constant that is best for another stretch. */
    double lossOfConstantFor(Stretch other) {
        int classes = classes();
        if (classes == 0) {
            double constant = other.metrics.mean(LabelTally.SUM);
            return Math.max(
                    0, metrics.mean(LabelTally.SQUARES) - constant * (2 * metrics.mean(LabelTally.SUM) - constant));
        }
        return IntStream.range(0, classes)
                .mapToDouble(each -> -metrics.mean(LabelTally.CLASS + each)
                        * StrictMath.log((other.metrics.sum(LabelTally.CLASS + each) + 0.5)
                                / ((double) other.examples() + 0.5 * classes)))
                .sum();
    }

    /** The loss as a share of the best constant's, which changes far less with the labels' mean than the loss does. */
    double relativeLoss() {
        return isComparable() ? loss() / Math.max(Double.MIN_NORMAL, lossOfConstantFor(this)) : loss();
    }
}
