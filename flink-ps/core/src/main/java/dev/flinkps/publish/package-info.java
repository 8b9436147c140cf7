/**
 * When versions of a model are published, and how they are read and scored with. It may use {@code data}, {@code internal.check},
 * {@code internal.folder}, {@code internal.lookup}, {@code internal.publish}, {@code internal.settings}, {@code table} and {@code worker}.
 */
package dev.flinkps.publish;
