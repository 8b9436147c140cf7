package dev.flinkps.harness.internal.check;

/** A broken guarantee. */
public final class Violation extends AssertionError {
    private static final long serialVersionUID = 1L;

    public Violation(String guarantee, String detail) {
        super(guarantee + ": " + detail);
    }
}
