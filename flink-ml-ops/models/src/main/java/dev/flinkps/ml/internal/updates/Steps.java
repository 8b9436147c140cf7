package dev.flinkps.ml.internal.updates;

import dev.flinkps.update.UpdateFunction;
import dev.flinkps.update.Updates;

/**
 * How a model's rows are updated.
 *
 * @param plain the optimizer at the rate, or the user's function
 */
public record Steps(
        Rule rule,
        UpdateFunction plain,
        double rate,
        double factorRate,
        double factorStep,
        double netRate,
        double damping,
        double l1,
        double l2) {
    /** The optimizers that the models have variants of, and all the others. */
    public enum Rule {
        FTRL,
        ADAGRAD,
        OTHER
    }

    public boolean isFtrl() {
        return rule == Rule.FTRL;
    }

    public UpdateFunction update(double withL1, double withL2) {
        if (damping > 0) {
            return new Damped(isFtrl(), rate, 0, 0, damping, withL1, withL2);
        }
        if (isFtrl()) {
            return Updates.ftrl(rate, 1, withL1, withL2);
        }
        return withL1 == 0 && withL2 == 0 ? plain : new Penalized(plain, withL1, withL2);
    }
}
