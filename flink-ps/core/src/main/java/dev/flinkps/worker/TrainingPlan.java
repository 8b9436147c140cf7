package dev.flinkps.worker;

import dev.flinkps.data.Dataset;
import dev.flinkps.internal.check.Check;
import dev.flinkps.internal.tables.TableRules;
import dev.flinkps.table.ParameterTable;
import java.io.Serializable;
import java.util.List;
import java.util.function.Consumer;

/**
 * What to train and how, apart from the input and the machines. The same plan runs on Flink and in the test harness.
 * Immutable: each setting returns a new plan.
 */
public final class TrainingPlan<I, O> implements Serializable {
    private static final long serialVersionUID = 1L;

    private static final int FIRST_GROWING_BATCH = 128;
    private static final double ROUNDS_PER_DOUBLING = 32;

    private final Worker<I, O> worker;
    private final ParameterTable[] tables;
    // Set only on a fresh copy, before anyone else sees it.
    private Consistency consistency = Consistency.synchronous();
    private int batchSize = 256;
    private int firstBatch = 256;
    private boolean growsWhenStale = true;
    private int epochs = 1;
    private int roundsPerEpoch;
    private long seed;
    private StopRule stopRule = ended -> false;

    private TrainingPlan(Worker<I, O> worker, ParameterTable[] tables) {
        this.worker = worker;
        this.tables = tables;
    }

    private TrainingPlan<I, O> with(Consumer<TrainingPlan<I, O>> change) {
        TrainingPlan<I, O> copy = withWorker(worker, tables);
        change.accept(copy);
        return copy;
    }

    /** A plan with these settings, for another worker and its tables. */
    public <J, P> TrainingPlan<J, P> withWorker(Worker<J, P> worker, ParameterTable... tables) {
        TrainingPlan<J, P> copy = of(worker, tables);
        copy.consistency = consistency;
        copy.batchSize = batchSize;
        copy.firstBatch = firstBatch;
        copy.growsWhenStale = growsWhenStale;
        copy.epochs = epochs;
        copy.roundsPerEpoch = roundsPerEpoch;
        copy.seed = seed;
        copy.stopRule = stopRule;
        return copy;
    }

    /** One synchronous epoch in batches of 256, with seed 0. */
    public static <I, O> TrainingPlan<I, O> of(Worker<I, O> worker, ParameterTable... tables) {
        TableRules.listed(tables);
        return new TrainingPlan<>(worker, tables.clone());
    }

    public TrainingPlan<I, O> withConsistency(Consistency consistency) {
        return with(plan -> plan.consistency = consistency);
    }

    /** The most examples that one worker learns in one round. */
    public TrainingPlan<I, O> withBatchSize(int batchSize) {
        return withBatchesGrowing(batchSize, batchSize);
    }

    /**
     * Batches that start at 128 examples and double over every 32 rounds, up to {@code batchSize}. Small ones learn faster
     * while the model changes much; large ones share more keys, and so cost less for each example. It suits
     * synchronous rounds and optimizers whose steps shrink by themselves, such as FTRL.
     */
    public TrainingPlan<I, O> withBatchesGrowingTo(int batchSize) {
        return withBatchesGrowing(FIRST_GROWING_BATCH, batchSize);
    }

    /** As {@link #withBatchesGrowingTo}, from another first size. Many workers need a small one, since a round holds a batch of each. */
    public TrainingPlan<I, O> withBatchesGrowing(int first, int largest) {
        return with(plan -> {
            plan.batchSize = Check.between("the batch size", largest, 1, 1 << 20);
            plan.firstBatch = Check.between("the first batch size", first, 1, 1 << 20);
            plan.growsWhenStale = true;
        });
    }

    /** As {@link #withBatchesGrowing}, but they keep the first size unless rounds are synchronous. With stale reads, large batches overshoot. */
    public TrainingPlan<I, O> withSynchronousBatchesGrowing(int first, int largest) {
        return withBatchesGrowing(first, largest).with(plan -> plan.growsWhenStale = false);
    }

    /** How often a {@link Dataset} is read. A stream is read once. */
    public TrainingPlan<I, O> withEpochs(int epochs) {
        return with(plan -> plan.epochs = Check.between("the number of epochs", epochs, 1, Integer.MAX_VALUE));
    }

    /** May end training on a dataset before {@link #withEpochs} does. */
    public TrainingPlan<I, O> withStopRule(StopRule rule) {
        return with(plan -> plan.stopRule = rule);
    }

    public StopRule stopRule() {
        return stopRule;
    }

    /** Ends an epoch of a stream after every {@code rounds} rounds. With 0, the default, only its end does. */
    public TrainingPlan<I, O> withRoundsPerEpoch(int rounds) {
        return with(plan -> plan.roundsPerEpoch = Check.between("the rounds per epoch", rounds, 0, Integer.MAX_VALUE));
    }

    /** Seeds the initial values of the rows. */
    public TrainingPlan<I, O> withSeed(long seed) {
        return with(plan -> plan.seed = seed);
    }

    public Worker<I, O> worker() {
        return worker;
    }

    public List<ParameterTable> tables() {
        return List.of(tables);
    }

    public Consistency consistency() {
        return consistency;
    }

    /** The size of a full batch in this round. */
    public int batchSize(long round) {
        if (!growsWhenStale && !consistency.isSynchronous()) {
            return Math.min(firstBatch, batchSize);
        }
        // In small steps: after a sudden doubling, correlated features overshoot for dozens of rounds.
        return firstBatch < batchSize
                ? (int) Math.min(batchSize, firstBatch * StrictMath.pow(2, round / ROUNDS_PER_DOUBLING))
                : batchSize;
    }

    public int epochs() {
        return epochs;
    }

    public int roundsPerEpoch() {
        return roundsPerEpoch;
    }

    public long seed() {
        return seed;
    }
}
