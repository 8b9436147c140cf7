/**
 * Writes, commits and reads a model's directory. It may use the core's API, {@code internal.check}, {@code internal.folder},
 * {@code internal.hash}, {@code internal.placement}, {@code internal.publish}, {@code internal.shards}, {@code internal.store},
 * {@code internal.tables} and Jackson.
 */
package dev.flinkps.internal.model;
