package dev.flinkps.flink.internal.task;

import org.apache.flink.api.common.functions.RuntimeContext;

/**
 * Says that Flink's scheduler has given operators parallelisms at which a loop cannot run. These failures leave the state as it is
 * and allow a restart, so the job goes on once that is set right.
 */
public final class Parallelism {
    private Parallelism() {}

    public static int of(RuntimeContext context) {
        return context.getTaskInfo().getNumberOfParallelSubtasks();
    }

    public static IllegalStateException differs(String loop, String role, String found) {
        return new IllegalStateException("\"" + loop + " " + role + "\" must have the parallelism of \"" + loop
                + " worker\", but " + found + ". Give both the same, and exclude them from any autoscaler.");
    }

    public static void requireAsWorkers(String loop, String role, int own, int workers) {
        if (own != workers) {
            throw differs(loop, role, "they have " + own + " and " + workers);
        }
    }

    public static void requirePlanned(RuntimeContext context, int planned, String why) {
        if (of(context) != planned) {
            throw new IllegalStateException(
                    "Flink runs \"" + context.getTaskInfo().getTaskName()
                            + "\" with a parallelism of " + of(context) + ", but " + why + " needs the " + planned
                            + " that it was submitted with. Provide the slots, and exclude it from any autoscaler.");
        }
    }
}
