package dev.flinkps.update;

import dev.flinkps.internal.check.Check;

/** Adagrad and RMSprop. Slots: for each column, its squared gradients accumulated as {@code keep * old + gain * new}. */
record SquareScaled(String name, Rate rate, double keep, double gain, double epsilon) implements UpdateFunction {
    SquareScaled {
        Check.notNegative("epsilon", epsilon);
    }

    @Override
    public void update(StoredRow row) {
        double step = rate.at(row.round());
        for (int c = 0; c < row.width(); c++) {
            double gradient = row.pushed(c);
            double squares = keep * row.slot(c) + gain * gradient * gradient;
            row.setSlot(c, (float) squares);
            // With epsilon 0, a first gradient of 0 would give 0 / 0.
            if (gradient != 0) {
                row.setValue(c, (float) (row.value(c) - step * gradient / (Math.sqrt(squares) + epsilon)));
            }
        }
    }

    @Override
    public int slots(int width) {
        return width;
    }
}
