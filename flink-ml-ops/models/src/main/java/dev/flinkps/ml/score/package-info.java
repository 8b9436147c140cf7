/** Opens a model, and scores raw records with it. It may use the core's API, Jackson, {@code ml.data}, {@code ml.internal.events}, {@code ml.internal.parser}, {@code ml.internal.table}, {@code ml.internal.text}, {@code ml.spec} and {@code ml.learn}. */
package dev.flinkps.ml.score;
