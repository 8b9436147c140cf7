/**
 * Reaches what the API's classes keep from users. It may use the core's API, {@code internal.folder}, {@code internal.model},
 * {@code internal.program}, {@code internal.publish} and {@code internal.settings}.
 */
package dev.flinkps.internal.access;
