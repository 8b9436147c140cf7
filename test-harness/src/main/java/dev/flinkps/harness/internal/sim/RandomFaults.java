package dev.flinkps.harness.internal.sim;

/** Draws faults from a budget. Once that is spent only checkpoints go on, and the job must end. */
final class RandomFaults {
    private static final int MAX_PARALLELISM = 6;

    private final SimulatedJob<?, ?> job;
    private final World world;
    private final int stepsPerCheckpoint;
    private final int stepsPerFault;
    private int budget;

    <I, O> RandomFaults(SimulatedJob<I, O> job) {
        this.job = job;
        world = job.world;
        // Rates follow the size of the job, so that a long one meets its faults all along the way.
        long batches = job.scenario.workload.size(job.scenario) / job.scenario.workload.batchSize(0);
        int steps = (int) Math.min(1 << 28, 100 + 3 * batches * job.scenario.servers);
        budget = 1 + world.random.nextInt(12);
        stepsPerCheckpoint = 1 + steps / (1 + world.random.nextInt(20));
        stepsPerFault = 1 + steps / budget;
    }

    void step() {
        world.rough = budget > 0;
        if (!job.isCheckpointing() && world.oneIn(stepsPerCheckpoint)) {
            job.startCheckpoint();
        }
        if (budget > 0 && world.oneIn(stepsPerFault)) {
            budget--;
            strike();
        }
    }

    private void strike() {
        int workers = job.tasks().workerCount;
        switch (world.random.nextInt(6)) {
            case 0 -> job.restart(workers, job.tasks().servers.size());
            case 1 ->
                job.restart(
                        job.scenario.rescales ? 1 + world.random.nextInt(MAX_PARALLELISM) : workers,
                        1 + world.random.nextInt(MAX_PARALLELISM));
            case 2, 3 -> job.abortCheckpoint();
            default -> job.tasks().stallATask();
        }
    }
}
