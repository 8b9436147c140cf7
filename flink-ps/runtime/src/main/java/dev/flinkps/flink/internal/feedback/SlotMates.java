package dev.flinkps.flink.internal.feedback;

import dev.flinkps.flink.internal.task.Parallelism;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.flink.api.common.JobID;
import org.apache.flink.api.common.functions.RuntimeContext;

/** What an operator that scores beside a worker shows of itself to that worker. */
public final class SlotMates {
    private record Key(JobID job, String loop, String role, int subtask) {
        static Key of(RuntimeContext context, String loop, String role) {
            return new Key(
                    context.getJobInfo().getJobId(),
                    loop,
                    role,
                    context.getTaskInfo().getIndexOfThisSubtask());
        }
    }

    public static final class Mate implements AutoCloseable {
        public final int parallelism;
        public volatile boolean inputEnded;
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

    public static Mate join(RuntimeContext context, String loop, String role) {
        Mate mate = new Mate(context, loop, role);
        OPEN.put(mate.key, mate);
        return mate;
    }

    /** Empty until it has opened. */
    public static Optional<Mate> beside(RuntimeContext worker, String loop, String role) {
        return Optional.ofNullable(OPEN.get(Key.of(worker, loop, role)));
    }
}
