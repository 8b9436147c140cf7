package dev.flinkps.flink.internal;

import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.flink.api.common.JobID;
import org.apache.flink.api.common.functions.RuntimeContext;

/** What an operator that scores beside a worker shows of itself to that worker. */
final class SlotMates {
    private record Key(JobID job, String loop, String role, int subtask) {
        static Key of(RuntimeContext context, String loop, String role) {
            return new Key(
                    context.getJobInfo().getJobId(),
                    loop,
                    role,
                    context.getTaskInfo().getIndexOfThisSubtask());
        }
    }

    static final class Mate implements AutoCloseable {
        final int parallelism;
        volatile boolean inputEnded;
        private final Key key;

        Mate(RuntimeContext context, String loop, String role) {
            parallelism = Parallelism.of(context);
            key = Key.of(context, loop, role);
        }

        @Override
        public void close() {
            OPEN.remove(key, this);
        }
    }

    private static final Map<Key, Mate> OPEN = new ConcurrentHashMap<>();

    private SlotMates() {}

    static Mate join(RuntimeContext context, String loop, String role) {
        Mate mate = new Mate(context, loop, role);
        OPEN.put(mate.key, mate);
        return mate;
    }

    /** Empty until it has opened. */
    static Optional<Mate> beside(RuntimeContext worker, String loop, String role) {
        return Optional.ofNullable(OPEN.get(Key.of(worker, loop, role)));
    }
}
