package dev.flinkps.harness.internal.sim;

/** Picks evenly among the actions that are due. If none is, it moves time on to the earliest. */
final class Choice {
    private final World world;
    private Runnable chosen = () -> {};
    private long earliestMillis = Long.MAX_VALUE;
    private int due;

    Choice(World world) {
        this.world = world;
    }

    void offer(long dueMillis, Runnable action) {
        earliestMillis = Math.min(earliestMillis, dueMillis);
        if (dueMillis <= world.nowMillis && world.oneIn(++due)) {
            chosen = action;
        }
    }

    boolean hasDue() {
        return due > 0;
    }

    void act() {
        world.nowMillis = Math.max(world.nowMillis, earliestMillis - 1);
        chosen.run();
    }
}
