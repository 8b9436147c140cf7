package dev.flinkps.update;

import dev.flinkps.internal.check.Check;

/** Slots: the velocity of each column. */
record Momentum(Rate rate, double momentum, boolean nesterov) implements UpdateFunction {
    Momentum {
        Check.fraction("momentum", momentum);
    }

    @Override
    public void update(StoredRow row) {
        double step = rate.at(row.round());
        for (int c = 0; c < row.width(); c++) {
            double velocity = momentum * row.slot(c) + row.pushed(c);
            double direction = nesterov ? row.pushed(c) + momentum * velocity : velocity;
            row.setSlot(c, (float) velocity);
            row.setValue(c, (float) (row.value(c) - step * direction));
        }
    }

    @Override
    public int slots(int width) {
        return width;
    }

    @Override
    public String name() {
        return nesterov ? "nesterov" : "momentum";
    }
}
