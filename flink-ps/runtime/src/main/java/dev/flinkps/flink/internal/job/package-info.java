/**
 * A loop's settings, and what it checks of its job at submission. It may use {@code data}, {@code internal.check},
 * {@code internal.settings}, {@code publish} and Flink.
 */
package dev.flinkps.flink.internal.job;
