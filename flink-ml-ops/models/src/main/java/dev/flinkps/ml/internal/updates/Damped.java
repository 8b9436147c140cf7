package dev.flinkps.ml.internal.updates;

import dev.flinkps.update.StoredRow;
import dev.flinkps.update.UpdateFunction;
import dev.flinkps.update.Updates;

/**
 * FTRL or Adagrad for rounds of many examples, with the names and the slots of the plain ones.
 *
 * <p>Features that occur together each correct the same error, so a step by their summed gradients overshoots. Workers therefore
 * push two more columns: the sum of the squares of each example's gradient, by which the rate decays as it would with one example
 * at a time, and a bound on the curvature of the round's loss, which shortens the step. A row with factors has a second such
 * pair, which all its factors share.
 *
 * @param damping what the curvature is multiplied by
 * @param factorRate the rate of the columns after the first, or 0 for rows without them
 * @param factorStep see {@link #leastInertia}
 */
public record Damped(
        boolean ftrl, double rate, double factorRate, double factorStep, double damping, double l1, double l2)
        implements UpdateFunction {
    /** The columns that are pushed for the weight, and again for the factors: the squares, and then the curvature. */
    public static final int STATISTICS = 2;

    private static final double FTRL_BETA = 1;
    private static final double ADAGRAD_EPSILON = 1e-10;

    @Override
    public void update(StoredRow row) {
        int width = row.width();
        update(row, 0, 1 / rate, row.pushed(width), damping * row.pushed(width + 1));
        if (width > 1) {
            double squares = row.pushed(width + STATISTICS);
            double brake = damping * row.pushed(width + STATISTICS + 1);
            double root = Math.sqrt(row.slot(ftrl ? width + 1 : 1) + squares);
            double inertia = (root + (ftrl ? FTRL_BETA : ADAGRAD_EPSILON)) / factorRate;
            brake = Math.max(brake, leastInertia(row, 1, factorStep) - inertia);
            for (int c = 1; c < width; c++) {
                update(row, c, 1 / factorRate, squares, brake);
            }
        }
    }

    /**
     * What the factors' gradient must be divided by, so that the root mean square of their steps is at most {@code largestStep}. Factors
     * multiply each other. While they are small the curvature is too, and it says nothing of how fast it grows along a long step.
     */
    static double leastInertia(StoredRow row, int first, double largestStep) {
        double squares = 0;
        for (int c = first; c < row.width(); c++) {
            squares += (double) row.pushed(c) * row.pushed(c);
        }
        return Math.sqrt(squares / (row.width() - first)) / largestStep;
    }

    private void update(StoredRow row, int c, double inverseRate, double squares, double brake) {
        if (ftrl) {
            ftrl(row, c, inverseRate, squares, brake);
        } else {
            adagrad(row, c, inverseRate, squares, brake);
        }
    }

    /** FTRL's objective, plus half the brake times the square of the step. */
    private void ftrl(StoredRow row, int c, double inverseRate, double squares, double brake) {
        double weight = row.value(c);
        double before = row.slot(row.width() + c);
        double root = Math.sqrt(before + squares);
        double z = row.slot(c) + row.pushed(c) - (root - Math.sqrt(before)) * weight * inverseRate;
        double next = shrunk(brake * weight - z) / ((FTRL_BETA + root) * inverseRate + l2 + brake);
        // The weight derives from z, which would otherwise make up the rest of the step in the next round.
        row.setSlot(c, (float) (z + brake * (next - weight)));
        row.setSlot(row.width() + c, (float) (before + squares));
        row.setValue(c, (float) next);
    }

    private void adagrad(StoredRow row, int c, double inverseRate, double squares, double brake) {
        double all = row.slot(c) + squares;
        double inertia = (Math.sqrt(all) + ADAGRAD_EPSILON) * inverseRate + brake;
        row.setSlot(c, (float) all);
        row.setValue(c, (float) (shrunk(inertia * row.value(c) - row.pushed(c)) / (inertia + l2)));
    }

    private double shrunk(double pull) {
        return Math.abs(pull) <= l1 ? 0 : pull - Math.copySign(l1, pull);
    }

    /** As {@link Updates#ftrl} does, with each column's own rate. */
    @Override
    public void initializeSlots(StoredRow row) {
        for (int c = 0; ftrl && c < row.width(); c++) {
            double value = row.value(c);
            if (value != 0) {
                double alpha = c == 0 ? rate : factorRate;
                row.setSlot(c, (float) (-value * (FTRL_BETA / alpha + l2) - Math.copySign(l1, value)));
            }
        }
    }

    @Override
    public int slots(int width) {
        return ftrl ? 2 * width : width;
    }

    @Override
    public int extraColumns() {
        return factorRate > 0 ? 2 * STATISTICS : STATISTICS;
    }

    @Override
    public String name() {
        return ftrl ? "ftrl" : "adagrad";
    }
}
