package dev.flinkps.cli.internal.http;

/** What a server answers, whatever carries the requests. */
@FunctionalInterface
public interface Routes {
    Answer answer(String method, String path, byte[] body);

    /** Whether the path needs no token, as a probe's does. */
    default boolean isOpen(String path) {
        return false;
    }

    /** Hears of every answer, also of those that the server gives itself. */
    default void onAnswer(String path, int status, long nanos) {}
}
