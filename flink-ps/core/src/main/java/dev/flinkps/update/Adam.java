package dev.flinkps.update;

import dev.flinkps.internal.check.Check;

/** Adam and AdamW. Slots: the first moments, the second moments, and the row's step count. */
record Adam(String name, Rate rate, double beta1, double beta2, double epsilon, double weightDecay)
        implements UpdateFunction {
    Adam {
        Check.fraction("beta1", beta1);
        Check.fraction("beta2", beta2);
        Check.positive("epsilon", epsilon);
        Check.notNegative("weight decay", weightDecay);
    }

    @Override
    public void update(StoredRow row) {
        int width = row.width();
        // A float stops counting at 2^24, long after the bias corrections have reached 1.
        float steps = row.slot(2 * width) + 1;
        row.setSlot(2 * width, steps);
        double step = rate.at(row.round());
        double correction1 = 1 - power(beta1, (int) steps);
        double correction2 = 1 - power(beta2, (int) steps);
        for (int c = 0; c < width; c++) {
            double gradient = row.pushed(c);
            double first = beta1 * row.slot(c) + (1 - beta1) * gradient;
            double second = beta2 * row.slot(width + c) + (1 - beta2) * gradient * gradient;
            row.setSlot(c, (float) first);
            row.setSlot(width + c, (float) second);
            double decayed = row.value(c) * (1 - step * weightDecay);
            row.setValue(
                    c, (float) (decayed - step * first / correction1 / (Math.sqrt(second / correction2) + epsilon)));
        }
    }

    /** Gives the same bits on every JVM, which {@code Math.pow} does not promise. */
    private static double power(double base, int exponent) {
        double result = 1;
        double square = base;
        for (int rest = exponent; rest > 0; rest >>= 1) {
            if ((rest & 1) != 0) {
                result *= square;
            }
            square *= square;
        }
        return result;
    }

    @Override
    public int slots(int width) {
        return 2 * width + 1;
    }
}
