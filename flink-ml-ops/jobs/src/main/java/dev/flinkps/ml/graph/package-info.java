/** Learns and judges the embeddings of a graph's nodes. It may use the core's API and {@code ml.data}. */
package dev.flinkps.ml.graph;
