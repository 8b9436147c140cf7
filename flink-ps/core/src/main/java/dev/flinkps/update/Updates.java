package dev.flinkps.update;

import dev.flinkps.internal.check.Check;

/**
 * The built-in update functions. The optimizers take a push as a gradient, and follow PyTorch's formulas.
 *
 * <p>They are sparse: only a pushed row changes, so momentum, weight decay and Adam's step count advance per row.
 */
public final class Updates {
    private Updates() {}

    /** {@code value += push}. */
    public static UpdateFunction add() {
        return new Add();
    }

    /** {@code value = push}. Of pushes that are merged, the last one wins. */
    public static UpdateFunction assign() {
        return new Assign();
    }

    public static UpdateFunction sgd(double rate) {
        return sgd(Schedule.constant(rate), 0);
    }

    public static UpdateFunction sgd(Schedule rate, double weightDecay) {
        Check.notNegative("weight decay", weightDecay);
        return new Sgd(new Rate(rate), weightDecay);
    }

    public static UpdateFunction momentum(double rate, double momentum) {
        return momentum(Schedule.constant(rate), momentum);
    }

    public static UpdateFunction momentum(Schedule rate, double momentum) {
        return new Momentum(new Rate(rate), momentum, false);
    }

    public static UpdateFunction nesterov(double rate, double momentum) {
        return nesterov(Schedule.constant(rate), momentum);
    }

    public static UpdateFunction nesterov(Schedule rate, double momentum) {
        return new Momentum(new Rate(rate), momentum, true);
    }

    /** Adagrad with epsilon 1e-10. */
    public static UpdateFunction adagrad(double rate) {
        return adagrad(Schedule.constant(rate), 1e-10);
    }

    public static UpdateFunction adagrad(Schedule rate, double epsilon) {
        return new SquareScaled("adagrad", new Rate(rate), 1, 1, epsilon);
    }

    /** RMSprop with alpha 0.99 and epsilon 1e-8. */
    public static UpdateFunction rmsprop(double rate) {
        return rmsprop(Schedule.constant(rate), 0.99, 1e-8);
    }

    public static UpdateFunction rmsprop(Schedule rate, double alpha, double epsilon) {
        Check.fraction("alpha", alpha);
        return new SquareScaled("rmsprop", new Rate(rate), alpha, 1 - alpha, epsilon);
    }

    /** Adam with betas 0.9 and 0.999 and epsilon 1e-8. */
    public static UpdateFunction adam(double rate) {
        return adam(Schedule.constant(rate), 0.9, 0.999, 1e-8);
    }

    public static UpdateFunction adam(Schedule rate, double beta1, double beta2, double epsilon) {
        return new Adam("adam", new Rate(rate), beta1, beta2, epsilon, 0);
    }

    /** AdamW with the defaults of {@link #adam(double)}. */
    public static UpdateFunction adamW(double rate, double weightDecay) {
        return adamW(Schedule.constant(rate), 0.9, 0.999, 1e-8, weightDecay);
    }

    public static UpdateFunction adamW(Schedule rate, double beta1, double beta2, double epsilon, double weightDecay) {
        return new Adam("adamw", new Rate(rate), beta1, beta2, epsilon, weightDecay);
    }

    /** FTRL-Proximal. Its rate decays by itself, so it takes no schedule. */
    public static UpdateFunction ftrl(double alpha, double beta, double l1, double l2) {
        return new Ftrl(alpha, beta, l1, l2);
    }

    private record Add() implements UpdateFunction {
        @Override
        public void update(StoredRow row) {
            for (int c = 0; c < row.width(); c++) {
                row.setValue(c, row.value(c) + row.pushed(c));
            }
        }

        @Override
        public String name() {
            return "add";
        }
    }

    private record Assign() implements UpdateFunction {
        @Override
        public void update(StoredRow row) {
            for (int c = 0; c < row.width(); c++) {
                row.setValue(c, row.pushed(c));
            }
        }

        @Override
        public Merge merge() {
            return Merge.LAST;
        }

        @Override
        public String name() {
            return "assign";
        }
    }

    private record Sgd(Rate rate, double weightDecay) implements UpdateFunction {
        @Override
        public void update(StoredRow row) {
            double step = rate.at(row.round());
            for (int c = 0; c < row.width(); c++) {
                row.setValue(c, (float) (row.value(c) - step * (row.pushed(c) + weightDecay * row.value(c))));
            }
        }

        @Override
        public String name() {
            return "sgd";
        }
    }
}
