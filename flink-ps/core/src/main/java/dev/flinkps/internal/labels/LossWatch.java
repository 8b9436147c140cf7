package dev.flinkps.internal.labels;

import dev.flinkps.internal.settings.Limits;
import dev.flinkps.internal.wire.WireReader;
import dev.flinkps.internal.wire.WireWriter;
import java.util.Optional;

/**
 * Follows the loss on fresh examples in windows. It finds a model that is worse than a constant, and tells when a harmed one has
 * recovered.
 */
final class LossWatch {
    /** A window has at least this many examples and rare labels, so that the noise of its loss is a few percent. */
    private static final int EXAMPLES = 2000;

    private static final int RARE_LABELS = 100;
    private static final int SLICES = 3;
    private static final double WORSE = 1.2;

    /** A few labels can decide a squared error, so it varies far more than a log loss. */
    private static final double WORSE_FOR_NUMBERS = 2;

    /** A new model starts out worse than a constant, and may be much worse for this many windows, unless it has beaten one. */
    private static final int WINDOWS_TO_CATCH_UP = 25;

    private static final double RECOVERED = 0.04;

    /** The world may have become harder to predict meanwhile, so the margin widens by this for each length of the outage. */
    private static final double WIDENING = 0.02;

    private static final int GOOD_WINDOWS = 2;
    /**
     * A window shows only the rows that it uses, while an outage has also harmed those of other hours and other users. So each sound example
     * makes up for only this many wrong ones, however good the loss looks.
     */
    private static final int MENDED_BY_EXAMPLE = 2;

    private static final double WEIGHT_OF_NEWEST = 0.4;

    private Stretch window = Stretch.NONE;
    private Stretch previous = Stretch.NONE;
    private int slices;
    private int worseSlices;
    private int youth;

    /** NaN until there has been a sound window. */
    private double usualLoss = Double.NaN;

    /** Empty for a sound model. */
    private String harm = "";

    private long harmfulExamples;
    private long examplesSince;
    private int goodWindows;

    LossWatch(boolean trained) {
        youth = trained ? 0 : WINDOWS_TO_CATCH_UP;
    }

    /** The model has learned these many examples whose labels were wrong. */
    void harm(String cause, long examples) {
        harm = cause;
        harmfulExamples = unmended() + examples;
        examplesSince = 0;
        goodWindows = 0;
        startWindow();
    }

    private long unmended() {
        return Math.max(0, harmfulExamples - MENDED_BY_EXAMPLE * examplesSince);
    }

    private void startWindow() {
        window = Stretch.NONE;
        slices = 0;
        worseSlices = 0;
    }

    /** A window stays open while its labels are in doubt, so that the start of an outage does not count as the usual loss. */
    void add(Stretch slice, Stretch usual, boolean inDoubt) {
        window = window.plus(slice);
        slices++;
        worseSlices += isWorse(slice, usual) ? 1 : 0;
        if (!inDoubt && slices >= SLICES && window.examples() >= EXAMPLES && window.rareLabels() >= RARE_LABELS) {
            judge(usual);
            previous = window;
            startWindow();
        }
    }

    /** When the rate steps, a sound model lags as the constant of the window before does. */
    private double lossOfConstant(Stretch stretch, Stretch usual) {
        return Math.max(
                stretch.lossOfConstantFor(usual.examples() > 0 ? usual : stretch),
                stretch.lossOfConstantFor(previous.examples() > 0 ? previous : stretch));
    }

    private boolean isWorse(Stretch stretch, Stretch usual) {
        double factor = stretch.classes() == 0 ? WORSE_FOR_NUMBERS : WORSE;
        return stretch.isComparable() && !(stretch.loss() <= factor * lossOfConstant(stretch, usual));
    }

    private void judge(Stretch usual) {
        // One wild example can spoil a window's loss, but not that of most of its slices.
        boolean worse = isWorse(window, usual) && 2 * worseSlices > slices;
        youth = window.relativeLoss() < 1 ? 0 : Math.max(0, youth - (worse ? 1 : 0));
        if (!harm.isEmpty()) {
            judgeRecovery();
        } else if (worse && youth == 0) {
            harm = "its loss on fresh examples was " + Limits.shown(window.loss()) + ", where a constant had "
                    + Limits.shown(lossOfConstant(window, usual));
            // The labels are as usual, so this is the world as it is now, in which the old loss may be out of reach.
            usualLoss = Double.NaN;
        } else if (!isWorse(window, usual)) {
            double now = window.relativeLoss();
            usualLoss = Double.isNaN(usualLoss) ? now : usualLoss + WEIGHT_OF_NEWEST * (now - usualLoss);
        }
    }

    private void judgeRecovery() {
        examplesSince += window.examples();
        double widening = WIDENING * (double) examplesSince / (double) Math.max(harmfulExamples, 5 * window.examples());
        // Without a loss from before, it must match a constant, where there is one to compare with.
        double limit = !Double.isNaN(usualLoss)
                ? usualLoss * (1 + RECOVERED) + widening * Math.max(usualLoss, 0.5)
                : window.isComparable() ? 1 + RECOVERED + Math.min(widening, WORSE - 1) : Double.POSITIVE_INFINITY;
        goodWindows = window.relativeLoss() <= limit ? goodWindows + 1 : 0;
        if (goodWindows >= GOOD_WINDOWS && unmended() == 0) {
            harm = "";
            harmfulExamples = 0;
            examplesSince = 0;
            goodWindows = 0;
        }
    }

    /** What has harmed the model, until it has recovered. */
    Optional<String> harm() {
        return harm.isEmpty() ? Optional.empty() : Optional.of(harm);
    }

    void write(WireWriter out) {
        out.metrics(window.metrics()).metrics(previous.metrics());
        out.number(slices).number(worseSlices).number(youth).number(Double.doubleToLongBits(usualLoss));
        out.text(harm).number(harmfulExamples).number(examplesSince).number(goodWindows);
    }

    static LossWatch read(WireReader in) {
        LossWatch watch = new LossWatch(false);
        watch.window = new Stretch(in.metrics());
        watch.previous = new Stretch(in.metrics());
        watch.slices = in.integer();
        watch.worseSlices = in.integer();
        watch.youth = in.integer();
        watch.usualLoss = Double.longBitsToDouble(in.number());
        watch.harm = in.text();
        watch.harmfulExamples = in.number();
        watch.examplesSince = in.number();
        watch.goodWindows = in.integer();
        return watch;
    }
}
