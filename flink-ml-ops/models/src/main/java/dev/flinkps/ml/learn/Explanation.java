package dev.flinkps.ml.learn;

import java.util.Map;

/**
 * What each feature adds to an example's margin: the logit of a probability, the value of a regression, the margin of the predicted class
 * in softmax, a rating before it is cut to its range, or the cosine of two towers.
 *
 * @param bias the margin of an example without features
 * @param contributions by the features' names, in the example's order
 */
public record Explanation(double bias, Map<String, Double> contributions) {
    public double margin() {
        return bias + contributions.values().stream().mapToDouble(part -> part).sum();
    }
}
