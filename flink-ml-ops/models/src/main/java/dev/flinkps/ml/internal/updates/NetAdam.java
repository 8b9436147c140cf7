package dev.flinkps.ml.internal.updates;

import dev.flinkps.update.StoredRow;
import dev.flinkps.update.UpdateFunction;

/**
 * Adam for a net's tensors, with the usual betas. Every round updates every weight, so it works in floats, with one division for each.
 * The slots are the first moments, the second moments, and the two betas' powers, subtracted from 1.
 *
 * <p>Adam's steps have the same size however few examples a round has, and its first ones move every weight by the full rate, all
 * to correct the same error. So a paced one is also pushed the number of examples. It shortens the steps of small rounds, so that an
 * example counts the same in any of them, and raises its rate from zero over the first rounds.
 */
public record NetAdam(float rate, boolean paced) implements UpdateFunction {
    /** The examples in a round that steps by the full rate. */
    private static final double FULL_ROUND = 2048;

    private static final double ROUNDS_TO_FULL_RATE = 20;

    private static final float FIRST_SHARE = 0.1f;
    private static final float SECOND_SHARE = 0.001f;
    private static final float EPSILON = 1e-8f;

    /** Added to each moment. Those of a unit that never fires would otherwise sink to subnormal numbers, which are slow. */
    private static final float TINY = 1e-30f;

    @Override
    public void update(StoredRow row) {
        int width = row.width();
        float firstCorrection = row.slot(2 * width) + FIRST_SHARE * (1 - row.slot(2 * width));
        float secondCorrection = row.slot(2 * width + 1) + SECOND_SHARE * (1 - row.slot(2 * width + 1));
        row.setSlot(2 * width, firstCorrection);
        row.setSlot(2 * width + 1, secondCorrection);
        float step = rate * (float) Math.sqrt(secondCorrection) / firstCorrection;
        float unit = 1;
        if (paced && row.pushed(width) > 0) {
            // The noise in a sum grows with the root of its count.
            unit = (float) Math.sqrt(FULL_ROUND / row.pushed(width));
            // At first, this correction grows by one share in each round.
            double warmth = Math.min(1, secondCorrection / (SECOND_SHARE * ROUNDS_TO_FULL_RATE));
            step *= (float) (warmth / Math.max(1, unit));
        }
        for (int c = 0; c < width; c++) {
            float gradient = unit * row.pushed(c);
            float first = (1 - FIRST_SHARE) * row.slot(c) + FIRST_SHARE * gradient + TINY;
            float second = (1 - SECOND_SHARE) * row.slot(width + c) + SECOND_SHARE * gradient * gradient + TINY;
            row.setSlot(c, first);
            row.setSlot(width + c, second);
            row.setValue(c, row.value(c) - step * first / ((float) Math.sqrt(second) + EPSILON));
        }
    }

    @Override
    public int slots(int width) {
        return 2 * width + 2;
    }

    @Override
    public int extraColumns() {
        return paced ? 1 : 0;
    }

    @Override
    public String name() {
        return "net adam";
    }
}
