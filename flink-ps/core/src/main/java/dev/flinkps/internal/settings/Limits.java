package dev.flinkps.internal.settings;

import java.io.Serializable;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.Optional;

/** The range in which a gate wants a figure. Either end may be infinite. */
public record Limits(double least, double most) implements Serializable {
    public static final Limits NONE = new Limits(Double.NEGATIVE_INFINITY, Double.POSITIVE_INFINITY);

    /** Why the value is refused, if it is. NaN always is. */
    public Optional<String> breach(String figure, double value) {
        if (value >= least && value <= most) {
            return Optional.empty();
        }
        String fault = Double.isNaN(value)
                ? ""
                : value < least ? ", below the limit of " + shown(least) : ", above the limit of " + shown(most);
        return Optional.of(figure + " is " + shown(value) + fault);
    }

    /** With four significant digits. */
    public static String shown(double value) {
        return Double.isFinite(value)
                ? BigDecimal.valueOf(value)
                        .round(new MathContext(4))
                        .stripTrailingZeros()
                        .toPlainString()
                : String.valueOf(value);
    }
}
