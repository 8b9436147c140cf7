/**
 * Programs that push, pull and meet at barriers without a training loop. It may use {@code data},
 * {@code internal.check}, {@code internal.settings}, {@code internal.tables}, {@code metric}, {@code table},
 * {@code update} and {@code worker}.
 */
package dev.flinkps.kv;
