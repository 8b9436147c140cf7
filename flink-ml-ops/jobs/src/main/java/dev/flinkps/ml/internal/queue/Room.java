package dev.flinkps.ml.internal.queue;

import org.apache.flink.api.common.TaskInfo;

/** How much of the heap a subtask of the join may use. It changes only the speed. */
public record Room(long bufferBytes, long filterBytes, long cacheBytes, int pageBytes) {
    private static final long MOST_BUFFER_BYTES = 32 << 20;
    private static final int PAGE_BYTES = 32 << 10;

    /** A subtask cannot know how many others share its process. */
    private static final int MOST_SUBTASKS_IN_A_PROCESS = 8;

    public static Room of(TaskInfo task) {
        long heap = Runtime.getRuntime().maxMemory()
                / Math.min(task.getNumberOfParallelSubtasks(), MOST_SUBTASKS_IN_A_PROCESS);
        return new Room(Math.min(MOST_BUFFER_BYTES, heap / 32), heap / 16, heap / 16, PAGE_BYTES);
    }
}
