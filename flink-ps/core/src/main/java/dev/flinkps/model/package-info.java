/**
 * Reads a saved model. It may use {@code data}, {@code internal.folder}, {@code internal.model},
 * {@code internal.store}, {@code metric}, {@code publish} and {@code table}.
 */
package dev.flinkps.model;
