/** Checks and loads what a user has given. It may use the core's API. */
package dev.flinkps.ml.internal.given;
