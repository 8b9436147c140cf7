/** Opens a model, and scores raw records with it. It may use the core's API, {@code ml.data}, {@code ml.spec} and {@code ml.learn}. */
package dev.flinkps.ml.score;
