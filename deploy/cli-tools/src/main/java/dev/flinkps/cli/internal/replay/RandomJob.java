package dev.flinkps.cli.internal.replay;

import dev.flinkps.data.Dataset;
import dev.flinkps.harness.Feed;
import dev.flinkps.harness.Scenario;
import dev.flinkps.harness.Simulation;
import dev.flinkps.ml.data.SparseExample;
import dev.flinkps.ml.learn.Learner;
import dev.flinkps.ml.learn.ModelKind;
import dev.flinkps.ml.learn.ScoredBatch;
import dev.flinkps.update.Schedule;
import dev.flinkps.update.UpdateFunction;
import dev.flinkps.update.Updates;
import dev.flinkps.worker.Consistency;
import dev.flinkps.worker.TrainingPlan;
import java.util.List;
import java.util.Locale;
import java.util.SplittableRandom;
import java.util.stream.Stream;

/** A small logistic regression whose mode, size, optimizer and uneven input are drawn from a seed. */
record RandomJob(
        Scenario<SparseExample, ScoredBatch> scenario, boolean rescales, boolean reproducible, String description) {
    private static final int KEYS = 40;

    static RandomJob of(long seed) {
        SplittableRandom random = new SplittableRandom(seed).split();
        Consistency consistency =
                pick(random, Consistency.synchronous(), Consistency.staleBy(random.nextInt(4)), Consistency.async());
        Feed feed = pick(random, Feed.values());
        UpdateFunction optimizer = pick(
                random,
                Updates.ftrl(0.1, 1, 0.01, 0),
                Updates.adam(0.01),
                Updates.momentum(Schedule.inverseSqrt(0.05, 5), 0.9));
        TrainingPlan<SparseExample, ScoredBatch> plan = Learner.of(ModelKind.LOGISTIC)
                .withUpdateFunction(optimizer)
                .withScaling(seed % 2 == 0)
                .plan()
                .withConsistency(consistency)
                .withBatchSize(1 + random.nextInt(5));
        plan = feed == Feed.DATASET
                ? plan.withEpochs(1 + random.nextInt(3))
                : plan.withRoundsPerEpoch(pick(random, 0, 0, 1, 4));
        int workers = 1 + random.nextInt(4);
        int servers = 1 + random.nextInt(3);
        List<List<SparseExample>> parts = Stream.generate(() -> part(random))
                .limit(workers + random.nextInt(2))
                .toList();
        boolean rescales = random.nextBoolean();
        return new RandomJob(
                Scenario.of(plan, Dataset.of(SparseExample.CODEC, parts))
                        .withFeed(feed)
                        .withWorkers(workers)
                        .withServers(servers),
                rescales,
                consistency.isSynchronous() && !rescales && (feed == Feed.DATASET || feed == Feed.STREAM),
                String.format(
                        Locale.ROOT,
                        "%s, %s, %s, %d workers, %d servers, parts of %s examples",
                        consistency,
                        feed,
                        optimizer.name(),
                        workers,
                        servers,
                        parts.stream().map(List::size).toList()));
    }

    @SafeVarargs
    private static <T> T pick(SplittableRandom random, T... choices) {
        return choices[random.nextInt(choices.length)];
    }

    private static List<SparseExample> part(SplittableRandom random) {
        return Stream.generate(() -> new SparseExample(
                        random.nextInt(2),
                        random.longs(3, 0, KEYS).toArray(),
                        new float[] {1, 1, (float) random.nextDouble()}))
                .limit(random.nextInt(5) == 0 ? 0 : random.nextInt(50))
                .toList();
    }

    /** Starts the job with the faults of this seed. */
    Simulation<ScoredBatch> start(long seed) {
        return (rescales ? scenario.withRandomFaultsAndRescaling() : scenario.withRandomFaults()).start(seed);
    }
}
