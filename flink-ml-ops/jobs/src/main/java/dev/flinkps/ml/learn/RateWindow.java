package dev.flinkps.ml.learn;

import java.io.Serializable;

/**
 * The mean prediction beside the mean label, over some labelled examples.
 *
 * @param examples for a window in time, the labelled ones from the start of training to its end
 */
public record RateWindow(long examples, long size, double predicted, double actual) implements Serializable {}
