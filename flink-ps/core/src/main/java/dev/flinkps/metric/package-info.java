/** What workers measure, and how far a run has come. It may use only the JDK. */
package dev.flinkps.metric;
