package dev.flinkps.internal.publish;

import dev.flinkps.internal.check.Threads;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;

/** Repeats an action on a thread of its own, until it is closed. */
public final class Poller implements AutoCloseable {
    private final Thread thread;
    private volatile boolean closed;

    public Poller(String source, Runnable action, long pauseMillis, Consumer<String> onFailure) {
        thread = new Thread(
                () -> {
                    while (!closed) {
                        try {
                            action.run();
                        } catch (RuntimeException | OutOfMemoryError e) {
                            // Were the thread to end, its reader would go stale without a sign.
                            onFailure.accept("Reading " + source + " failed: " + e + ".");
                            LockSupport.parkNanos(1_000_000_000);
                        }
                        LockSupport.parkNanos(pauseMillis * 1_000_000);
                    }
                },
                "flink-ps versions from " + source);
        thread.setDaemon(true);
        thread.start();
    }

    /** Returns when the thread is gone. */
    @Override
    public void close() {
        closed = true;
        thread.interrupt();
        Threads.join(thread);
    }
}
