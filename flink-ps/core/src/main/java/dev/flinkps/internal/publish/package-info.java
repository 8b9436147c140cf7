/**
 * The format of a published version, and how one is stored and put together again. It may use the core's API,
 * {@code internal.check}, {@code internal.folder}, {@code internal.store} and Jackson.
 */
package dev.flinkps.internal.publish;
