/** Chooses the cases that a test runs. It may use JUnit. */
package dev.flinkps.harness.internal.junit;
