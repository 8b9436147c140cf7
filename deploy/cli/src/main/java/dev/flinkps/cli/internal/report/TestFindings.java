package dev.flinkps.cli.internal.report;

import java.util.List;
import java.util.Map;

/**
 * What the saved model showed on the test data.
 *
 * @param loss the mean, as training counts it
 * @param unknown by column, the share of its values that the model has no row for
 */
public record TestFindings(
        double loss, List<Plot.Point> roc, List<Scores.Band> calibration, Map<String, Double> unknown) {}
