// They cannot leave its package, since its vectors' annotations and users' code name them. Their base class is here
// so that a class loader takes all four from one place.

/** Stands in for three classes of Flink ML 2.2 that do not work on Flink 2. It may use Flink. */
package org.apache.flink.ml.linalg.typeinfo;
