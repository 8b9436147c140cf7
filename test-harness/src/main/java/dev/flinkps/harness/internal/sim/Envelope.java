package dev.flinkps.harness.internal.sim;

/**
 * What a test may know of a message on a channel. Users see it as a {@code Message}.
 *
 * @param round of a pull, a reply or a push; otherwise -1
 */
public record Envelope(Kind kind, int worker, int server, long round) {
    public enum Kind {
        PULL,
        REPLY,
        PUSH,
        BARRIER,
        CONTROL
    }
}
