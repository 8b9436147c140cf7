package dev.flinkps.ml.internal.job;

import java.util.function.Consumer;

/**
 * Who hears what a job finds while it is settled.
 *
 * @param decisions hears what was chosen, and why
 * @param warnings hears what may be a mistake
 */
public record Notes(Consumer<String> decisions, Consumer<String> warnings) {}
