package dev.flinkps.harness;

/**
 * A message on a simulated channel, as {@link Simulation#hold} sees it.
 *
 * @param round of a pull, a reply or a push; otherwise -1
 */
public record Message(Kind kind, int worker, int server, long round) {
    /** Pulls and pushes go to the server, and replies to the worker. The other two kinds go either way. */
    public enum Kind {
        PULL,
        REPLY,
        PUSH,
        BARRIER,
        CONTROL
    }
}
