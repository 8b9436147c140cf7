package dev.flinkps.ml.internal.parser;

import dev.flinkps.ml.internal.text.BadLine;

/** Checks a label, as the public {@code Labels} of the same name describes. */
public enum LabelRule {
    BINARY,
    BINARY_OR_NONE,
    NUMBER,
    NUMBER_OR_NONE,
    OPTIONAL;

    public LabelRule orNone() {
        return this == BINARY ? BINARY_OR_NONE : this == NUMBER ? NUMBER_OR_NONE : this;
    }

    /** A missing weight, which is NaN, counts as 1. */
    static float checkedWeight(float weight) throws BadLine {
        if (weight < 0 || Float.isInfinite(weight)) {
            throw new BadLine("the weight is " + weight + ", but must be 0 or more");
        }
        return Float.isNaN(weight) ? 1 : weight;
    }

    float checked(float label, String ifMissing) throws BadLine {
        if (this == OPTIONAL || (this == orNone() && Float.isNaN(label))) {
            return label;
        }
        if (Float.isNaN(label)) {
            throw new BadLine(ifMissing);
        }
        if (this == NUMBER || this == NUMBER_OR_NONE) {
            if (Float.isInfinite(label)) {
                throw new BadLine("the label does not fit a 32-bit float");
            }
            return label;
        }
        if (label != 1 && label != 0 && label != -1) {
            throw new BadLine(
                    "the label is " + label
                            + ", but two classes must be labelled 1 and 0, or 1 and -1 (check the setting `label`, the setting `positive` and the `ModelKind`)");
        }
        return label == 1 ? 1 : 0;
    }
}
