/** Paths and folders on Flink's file systems. It may use {@code internal.publish}, {@code data}, {@code flink.io}, {@code internal.folder} and Flink. */
package dev.flinkps.flink.internal.files;
