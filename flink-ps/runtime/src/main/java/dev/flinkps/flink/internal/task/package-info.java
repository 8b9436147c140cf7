/**
 * What every operator of a loop needs: fatal failures, checks of parallelism, metrics and progress. It may use
 * {@code data}, {@code metric}, {@code publish} and Flink.
 */
package dev.flinkps.flink.internal.task;
