package dev.flinkps.internal.worker;

/** Applies a {@link Starvation} rule. It knows time only as ticks. */
final class StarvationTimer {
    private static final int JAM_MEMORY_TICKS = 3;

    private final Starvation rule;
    private boolean waits = true;
    private boolean partialBatchDue;
    private boolean active = true;
    private int jamTicksLeft;

    StarvationTimer(Starvation rule) {
        this.rule = rule;
    }

    /** Whether the worker stays in the clock while it has no batch. */
    boolean waits() {
        return waits;
    }

    boolean partialBatchDue() {
        return partialBatchDue;
    }

    void onExample(boolean backlogFull) {
        active |= rule == Starvation.LEAVE_IF_JAMMED;
        // A worker that has starved once leaves without delay, until its input outruns it again.
        waits |= backlogFull;
    }

    void onBatch() {
        active = true;
        partialBatchDue = false;
    }

    void onPeerJammed() {
        jamTicksLeft = JAM_MEMORY_TICKS;
    }

    /** Returns whether the worker should report a jam. */
    boolean onTick(boolean starving, boolean hasPartialBatch, boolean blocksInput) {
        boolean stalled = !active;
        boolean lingers = rule == Starvation.LEAVE_AFTER_LINGER;
        if (stalled && starving && (lingers || jamTicksLeft > 0)) {
            waits = false;
        }
        partialBatchDue |= stalled && lingers && hasPartialBatch;
        active = false;
        jamTicksLeft = Math.max(0, jamTicksLeft - 1);
        return stalled && blocksInput && rule == Starvation.LEAVE_IF_JAMMED;
    }
}
