package dev.flinkps.internal.publish;

/**
 * Which version something belongs to.
 *
 * @param life random for each start or restore of the job, since a number that nobody has seen may be used again
 */
public record VersionId(long life, long number) {}
