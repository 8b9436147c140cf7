/** The settings that a key-value plan and a publishing rule collect. It may use the core's API. */
package dev.flinkps.internal.settings;
