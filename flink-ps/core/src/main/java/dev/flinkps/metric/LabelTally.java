package dev.flinkps.metric;

/**
 * Sums up the labels that one batch learns, for the label gate of {@code Publishing}. A worker makes one for each
 * batch, adds each example with the loss that it had before it was learned, and calls {@link #recordTo}.
 */
public final class LabelTally {
    /** A head that records this has no more labels, and so can hold no version back. */
    public static final String DROPPED = "labels.dropped";

    /** The metric that sums the losses, and counts the examples. */
    public static final String LOSS = "labels.loss";

    /** The metric that counts the examples whose loss can be compared with that of a constant. */
    public static final String COMPARABLE = "labels.comparable";

    /** With a number after it, the metric that sums the examples of that class. */
    public static final String CLASS = "labels.class.";

    /**
     * With a number after it, the metric that sums how many examples of that class end a batch, and counts the batches. Numbers that are 0
     * count as class 0. It shows an outage that begins in the middle of a batch.
     */
    public static final String RUN = "labels.run.";

    /** Classes from this number on share the metrics of the earlier ones. */
    public static final int MOST_CLASSES = 32;

    /** The metric whose mean is the probability that the model gave to class 1 of two. */
    public static final String EXPECTED = "labels.expected";

    /** The metric that sums labels which are numbers. */
    public static final String SUM = "labels.sum";

    /** The metric that sums their squares. */
    public static final String SQUARES = "labels.squares";

    /** The metric that sums the logarithms of their sizes, and counts those that are not 0. */
    public static final String SIZE = "labels.size";

    /** The metric that sums the squares of those logarithms. */
    public static final String SIZE_SQUARES = "labels.size_squares";

    /** The metric whose mean is the share of numbers that differ from the one before them in their batch. */
    public static final String CHANGES = "labels.changes";

    private final int[] classes;
    private final boolean comparable;
    private int count;
    private double losses;
    private double expected;
    private int expectations;
    private double sum;
    private double squares;
    private int nonZero;
    private double size;
    private double sizeSquares;
    private int changes;
    private double previous;
    private int runClass;
    private int run;

    private LabelTally(int classes, boolean comparable) {
        this.classes = new int[classes];
        this.comparable = comparable;
    }

    /**
     * For labels that are classes, numbered from 0.
     *
     * @param logLoss whether the loss is the negative logarithm of the label's probability
     */
    public static LabelTally ofClasses(int classes, boolean logLoss) {
        if (classes < 2) {
            throw new IllegalArgumentException("There must be at least 2 classes, but there are " + classes + ".");
        }
        return new LabelTally(Math.min(classes, MOST_CLASSES), logLoss && classes <= MOST_CLASSES);
    }

    /** For labels that are numbers, whose loss is the squared error. */
    public static LabelTally ofNumbers() {
        return new LabelTally(0, true);
    }

    /**
     * The name of a metric for one of a model's several heads. A worker records each head's tally under these names, and the gate then judges each head
     * by itself.
     */
    public static String metricOf(String head, String metric) {
        return "head." + head + "." + metric;
    }

    /** Of two classes, every label above 0 is class 1. */
    public void add(double label, double loss) {
        int itsClass;
        if (classes.length == 0) {
            itsClass = label == 0 ? 0 : 1;
            addNumber(label);
        } else {
            itsClass = classes.length == 2 ? (label > 0 ? 1 : 0) : Math.floorMod((int) label, classes.length);
            classes[itsClass]++;
        }
        run = itsClass == runClass ? run + 1 : 1;
        runClass = itsClass;
        losses += loss;
        count++;
    }

    private void addNumber(double label) {
        sum += label;
        squares += label * label;
        changes += count > 0 && label != previous ? 1 : 0;
        previous = label;
        if (label != 0) {
            double logarithm = StrictMath.log(Math.abs(label));
            nonZero++;
            size += logarithm;
            sizeSquares += logarithm * logarithm;
        }
    }

    /**
     * Optional, for two classes: the probability that the model gave to class 1. After a warm start, the first examples' probabilities
     * tell the gate what the labels used to be. It is enough to give it for some examples of each batch.
     */
    public void expect(double probability) {
        expected += probability;
        expectations++;
    }

    public void recordTo(MetricRecorder metrics) {
        if (count == 0) {
            return;
        }
        metrics.record(LOSS, losses, count);
        metrics.record(RUN + runClass, run, 1);
        if (comparable) {
            metrics.record(COMPARABLE, count, count);
        }
        if (expectations > 0) {
            metrics.record(EXPECTED, expected, expectations);
        }
        for (int each = 0; each < classes.length; each++) {
            metrics.record(CLASS + each, classes[each], count);
        }
        if (classes.length == 0) {
            metrics.record(SUM, sum, count);
            metrics.record(SQUARES, squares, count);
            metrics.record(SIZE, size, nonZero);
            metrics.record(SIZE_SQUARES, sizeSquares, nonZero);
            metrics.record(CHANGES, changes, count - 1);
        }
    }
}
