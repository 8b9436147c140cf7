package dev.flinkps.ml.settings;

import dev.flinkps.ml.spec.ValueType;

/** The limits of a gate's figure. Either may be infinite. */
public record Range(double least, double most) {
    static final ValueType<Range> TYPE = ValueType.parsed(
            "[LOW:]HIGH",
            ValueType.Form.TEXT,
            "an upper limit such as 0.7, both limits in rising order such as 0.1:0.7, or a lower one such as 0.1: alone",
            Range::parse);

    public Range {
        if (!(least <= most) || (Double.isInfinite(least) && Double.isInfinite(most))) {
            throw new IllegalArgumentException("A range needs a finite limit, and its limits must be in rising order.");
        }
    }

    private static Range parse(String text) {
        int colon = text.indexOf(':');
        String low = text.substring(0, Math.max(0, colon));
        String high = text.substring(colon + 1);
        return new Range(
                low.isBlank() ? Double.NEGATIVE_INFINITY : Double.parseDouble(low),
                high.isBlank() ? Double.POSITIVE_INFINITY : Double.parseDouble(high));
    }

    @Override
    public String toString() {
        return (Double.isInfinite(least) ? "" : least) + ":" + (Double.isInfinite(most) ? "" : most);
    }
}
