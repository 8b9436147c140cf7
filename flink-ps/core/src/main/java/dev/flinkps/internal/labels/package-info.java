/**
 * The gate that needs no data of its own: it watches the labels and the loss as training goes. It may use {@code internal.settings},
 * {@code internal.wire} and {@code metric}.
 */
package dev.flinkps.internal.labels;
