/**
 * The messages between workers and servers, and the rules on which both agree. It may use the core's API,
 * {@code internal.settings} and {@code internal.wire}.
 */
package dev.flinkps.internal.protocol;
