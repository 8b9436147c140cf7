/** Numbers and ranks keys, and works on arrays of floats. It may use {@code data}. */
package dev.flinkps.internal.keys;
