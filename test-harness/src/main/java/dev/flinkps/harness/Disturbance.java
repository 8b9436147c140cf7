package dev.flinkps.harness;

import dev.flinkps.harness.internal.cluster.Fault;
import dev.flinkps.harness.internal.sim.Setup;

/** Something that a {@link FlinkCluster} does to a running job. */
public final class Disturbance {
    final Fault fault;

    private Disturbance(Fault.Kind kind, int workers, int servers) {
        fault = new Fault(kind, Setup.checkWorkers(workers), Setup.checkServers(servers));
    }

    /** Takes a checkpoint, lets training go on a little, and fails a task. */
    public static Disturbance crash() {
        return new Disturbance(Fault.Kind.CRASH, 1, 1);
    }

    /** Takes a savepoint of the running job, cancels the job, and restores it with these counts. */
    public static Disturbance savepointAndRestore(int workers, int servers) {
        return new Disturbance(Fault.Kind.SAVEPOINT, workers, servers);
    }

    /** Stops the job with a savepoint, and restores it with these counts. */
    public static Disturbance stopAndRestore(int workers, int servers) {
        return new Disturbance(Fault.Kind.STOP, workers, servers);
    }

    /** As {@link #stopAndRestore}, with drain: a stream's pending examples are learned first, and its epoch ends. */
    public static Disturbance drainAndRestore(int workers, int servers) {
        return new Disturbance(Fault.Kind.DRAIN, workers, servers);
    }
}
