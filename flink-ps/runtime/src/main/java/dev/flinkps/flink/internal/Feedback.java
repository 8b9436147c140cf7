package dev.flinkps.flink.internal;

import dev.flinkps.internal.wire.ToWorker;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.apache.flink.api.common.JobID;
import org.apache.flink.api.common.TaskInfo;
import org.apache.flink.api.common.functions.RuntimeContext;
import org.jspecify.annotations.Nullable;

/** The feedback edge: where a tail finds the worker that shares its slot. */
final class Feedback {
    /** The attempt keeps a tail that is being cancelled from reaching the worker's successor. */
    record Key(JobID job, String loop, int subtask, int attempt) {
        static Key of(String loop, RuntimeContext context) {
            TaskInfo task = context.getTaskInfo();
            return new Key(
                    context.getJobInfo().getJobId(), loop, task.getIndexOfThisSubtask(), task.getAttemptNumber());
        }
    }

    private static final Map<Key, Consumer<ToWorker>> WORKERS = new ConcurrentHashMap<>();

    private Feedback() {}

    static void register(Key key, Consumer<ToWorker> mailbox) {
        WORKERS.put(key, mailbox);
    }

    static void remove(Key key) {
        WORKERS.remove(key);
    }

    static @Nullable Consumer<ToWorker> find(Key key) {
        return WORKERS.get(key);
    }
}
