package dev.flinkps.ml.internal.updates;

import dev.flinkps.table.ParameterTable;
import dev.flinkps.update.StoredRow;
import dev.flinkps.update.UpdateFunction;
import dev.flinkps.worker.Rows;

/**
 * Keeps the mean and the deviation of a regression's labels, so that labels may have any scale and offset. A push has a batch's mean
 * and its deviation, each times its count, and then that count. The slot is the count so far.
 *
 * @param steady whether the deviation grows by {@link #steadied} steps
 */
public record LabelMoments(boolean steady) implements UpdateFunction {

    public static final int MEAN = 0;
    public static final int DEVIATION = 1;

    /** In deviations. Only a label that is absurd beside those so far is further off. */
    private static final double LARGEST_ERROR = 100;

    private static final double LABELS_TO_STEADY = 100;
    private static final double USUAL_GROWTH = 1.03;

    /** So large a jump takes labels that {@code LabelRange} has let through only because they kept coming. */
    private static final double NEW_SCALE = 4;

    public static ParameterTable table(boolean steady) {
        return ParameterTable.sparse("moments", 2).updatedBy(new LabelMoments(steady));
    }

    /**
     * The deviation after {@code count} more labels. All that a model has learned counts in this unit, so one large label must not
     * multiply it. Labels that stay large raise it round by round.
     */
    public static double steadied(double before, double after, double earlier, double count) {
        return after > NEW_SCALE * before || earlier < LABELS_TO_STEADY
                ? after
                : Math.min(after, before * (USUAL_GROWTH + count / earlier));
    }

    /** Until labels have differed, their mean is the prediction, and nothing is learned. */
    public static float error(double difference, double deviation) {
        return (float) preciseError(difference, deviation);
    }

    public static double preciseError(double difference, double deviation) {
        return deviation == 0 ? 0 : Math.max(-LARGEST_ERROR, Math.min(LARGEST_ERROR, difference / deviation));
    }

    public static void push(double[] labels, Rows moments, int position) {
        double sum = 0;
        for (double label : labels) {
            sum += label;
        }
        double squares = 0;
        for (double label : labels) {
            squares += (label - sum / labels.length) * (label - sum / labels.length);
        }
        moments.push(position, 0, (float) sum, (float) Math.sqrt(squares * labels.length), labels.length);
    }

    @Override
    public void update(StoredRow row) {
        double count = row.pushed(2);
        if (count == 0) {
            return;
        }
        double earlier = row.slot(0);
        double all = earlier + count;
        double shift = row.pushed(MEAN) / count - row.value(MEAN);
        double squares = earlier * row.value(DEVIATION) * row.value(DEVIATION)
                + (double) row.pushed(DEVIATION) * row.pushed(DEVIATION) / count
                + shift * shift * earlier * count / all;
        row.setValue(MEAN, (float) (row.value(MEAN) + shift * count / all));
        double deviation = Math.sqrt(squares / all);
        row.setValue(
                DEVIATION, (float) (steady ? steadied(row.value(DEVIATION), deviation, earlier, count) : deviation));
        row.setSlot(0, (float) all);
    }

    @Override
    public int slots(int width) {
        return 1;
    }

    @Override
    public int extraColumns() {
        return 1;
    }

    @Override
    public String name() {
        return "label moments";
    }
}
