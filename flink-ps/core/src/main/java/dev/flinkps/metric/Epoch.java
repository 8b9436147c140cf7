package dev.flinkps.metric;

import java.io.Serializable;

/**
 * An epoch that all workers have finished, and whose pushes are all applied.
 *
 * @param number counts from 0
 * @param examples learned in this epoch, over all workers
 * @param metrics recorded in this epoch, over all workers
 */
public record Epoch(int number, long examples, Metrics metrics) implements Serializable {}
