/**
 * The loss, the accuracy and the AUC of scored examples. It may use only the JDK.
 */
package dev.flinkps.ml.internal.quality;
