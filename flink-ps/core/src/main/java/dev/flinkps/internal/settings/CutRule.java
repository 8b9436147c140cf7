package dev.flinkps.internal.settings;

import java.io.Serializable;

/** The settings that {@link dev.flinkps.publish.Publishing} documents. Zero or empty means not set. */
public record CutRule(long rounds, int epochs, long millis, int fullEvery, String gateMetric, Limits gateLimit)
        implements Serializable {}
