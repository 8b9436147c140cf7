/** Chooses the seeds and the cases that a test runs. It may use {@code harness} and JUnit. */
package dev.flinkps.harness.internal.junit;
