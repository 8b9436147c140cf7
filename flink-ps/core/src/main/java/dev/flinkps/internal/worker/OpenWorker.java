package dev.flinkps.internal.worker;

import dev.flinkps.worker.Worker;
import dev.flinkps.worker.WorkerContext;
import org.jspecify.annotations.Nullable;

/** Closes the user's worker once, and only if it was opened. */
public final class OpenWorker {
    private @Nullable Worker<?, ?> opened;

    public void open(Worker<?, ?> worker, WorkerContext context) {
        opened = worker;
        worker.open(context);
    }

    public void close() {
        Worker<?, ?> worker = opened;
        opened = null;
        try {
            if (worker != null) {
                worker.close();
            }
        } catch (Exception e) {
            throw new IllegalStateException("The worker could not be closed: " + e, e);
        }
    }
}
