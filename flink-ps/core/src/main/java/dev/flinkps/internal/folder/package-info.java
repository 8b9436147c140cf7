/**
 * A folder on any file system, its one writer, and the JSON files in it. It may use {@code internal.check}, {@code data},
 * {@code internal.wire} and Jackson.
 */
package dev.flinkps.internal.folder;
