/** Spreads keys evenly. It may use only the JDK. */
package dev.flinkps.internal.hash;
