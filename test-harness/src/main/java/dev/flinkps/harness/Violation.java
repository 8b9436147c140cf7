package dev.flinkps.harness;

/** A broken guarantee. */
final class Violation extends AssertionError {
    private static final long serialVersionUID = 1L;

    Violation(String guarantee, String detail) {
        super(guarantee + ": " + detail);
    }
}
