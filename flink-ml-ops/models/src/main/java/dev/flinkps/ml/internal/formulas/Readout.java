package dev.flinkps.ml.internal.formulas;

import java.io.Serializable;

/** What an example's scores mean for one label. */
public interface Readout extends Serializable {
    double prediction(double[] scores);

    double loss(double[] scores, float label);

    /** The logit of a probability, or the margin of a classifier. */
    default double margin(double[] scores) {
        return scores[0];
    }
}
