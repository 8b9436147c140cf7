package dev.flinkps.internal.program;

import dev.flinkps.internal.check.Threads;
import java.util.concurrent.Callable;
import java.util.concurrent.Semaphore;
import org.jspecify.annotations.Nullable;

/**
 * Runs straight-line code in turns with the thread that drives it. Exactly one of the two runs at any time, so neither
 * needs a lock, and a simulation stays deterministic.
 */
final class Coroutine implements AutoCloseable {
    /** Unwinds the code when its task ends. An error, so that catching exceptions does not stop it. */
    private static final class Closed extends Error {
        private static final long serialVersionUID = 1L;
    }

    private final Semaphore codesTurn = new Semaphore(0);
    private final Semaphore driversTurn = new Semaphore(0);
    private final Thread thread;
    private volatile boolean closed;
    private boolean started;
    private @Nullable Throwable failure;

    Coroutine(String name, Callable<?> code) {
        thread = new Thread(() -> run(code), name);
        thread.setDaemon(true);
    }

    private void run(Callable<?> code) {
        try {
            code.call();
        } catch (Throwable e) {
            failure = e;
        }
        driversTurn.release();
    }

    /** Lets the code run until it suspends or ends, and throws what it threw. */
    void resume() {
        if (started) {
            codesTurn.release();
        } else {
            started = true;
            thread.start();
        }
        try {
            driversTurn.acquire();
        } catch (InterruptedException e) {
            close();
            Thread.currentThread().interrupt();
            throw new IllegalStateException(thread.getName() + " was interrupted.", e);
        }
        if (failure instanceof Error error) {
            throw error;
        }
        if (failure != null) {
            throw failure instanceof RuntimeException unchecked
                    ? unchecked
                    : new IllegalStateException(thread.getName() + " failed: " + failure, failure);
        }
    }

    /** Called by the code, to wait for the next {@link #resume}. */
    void suspend() {
        checkTurn();
        driversTurn.release();
        codesTurn.acquireUninterruptibly();
        checkTurn();
    }

    void checkTurn() {
        if (!Thread.currentThread().equals(thread)) {
            throw new IllegalStateException("Only the thread that runs a program may use its store.");
        }
        if (closed) {
            throw new Closed();
        }
    }

    /** Returns when the thread is gone. */
    @Override
    public void close() {
        closed = true;
        thread.interrupt();
        codesTurn.release();
        Threads.join(thread);
    }
}
