package dev.flinkps.internal.check;

/** What the few classes that own a thread share. */
public final class Threads {
    private Threads() {}

    /** Waits even if interrupted, as a task is when it is cancelled, and keeps the interrupt for the caller. */
    public static void join(Thread thread) {
        boolean interrupted = false;
        while (thread.isAlive()) {
            try {
                thread.join();
            } catch (InterruptedException e) {
                interrupted = true;
            }
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }
}
