/** The description of a job, as typed settings with their values. It may use the core's API. */
package dev.flinkps.ml.spec;
