package dev.flinkps.cli.internal.served;

/** The server cannot answer now, though the request is in order. */
public final class NotReady extends RuntimeException {
    private static final long serialVersionUID = 1L;

    public NotReady(String message) {
        super(message, null, false, false);
    }
}
