package dev.flinkps.update;

import dev.flinkps.internal.check.Check;

/** FTRL-Proximal. Slots: z of each column, then n of each column. */
record Ftrl(double alpha, double beta, double l1, double l2) implements UpdateFunction {
    Ftrl {
        Check.positive("alpha", alpha);
        Check.notNegative("beta", beta);
        Check.notNegative("l1", l1);
        Check.notNegative("l2", l2);
    }

    @Override
    public void update(StoredRow row) {
        // Setting up a loop costs as much as the update of the common row of one value.
        update(row, 0);
        for (int c = 1; c < row.width(); c++) {
            update(row, c);
        }
    }

    private void update(StoredRow row, int c) {
        double gradient = row.pushed(c);
        double before = row.slot(row.width() + c);
        double after = before + gradient * gradient;
        double root = Math.sqrt(after);
        double z = row.slot(c) + gradient - (root - Math.sqrt(before)) * row.value(c) / alpha;
        row.setSlot(c, (float) z);
        row.setSlot(row.width() + c, (float) after);
        row.setValue(
                c, Math.abs(z) <= l1 ? 0 : (float) (alpha * (Math.copySign(l1, z) - z) / (beta + root + alpha * l2)));
    }

    /** The value derives from z, so without a matching z the first update would forget it. */
    @Override
    public void initializeSlots(StoredRow row) {
        for (int c = 0; c < row.width(); c++) {
            double value = row.value(c);
            if (value != 0) {
                row.setSlot(c, (float) (-value * (beta / alpha + l2) - Math.copySign(l1, value)));
            }
        }
    }

    @Override
    public int slots(int width) {
        return 2 * width;
    }

    @Override
    public String name() {
        return "ftrl";
    }
}
