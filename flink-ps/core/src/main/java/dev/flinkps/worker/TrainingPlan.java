package dev.flinkps.worker;

import dev.flinkps.data.Dataset;
import dev.flinkps.internal.Check;
import dev.flinkps.table.ParameterTable;
import java.io.Serializable;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * What to train and how, apart from the input and the machines. The same plan runs on Flink and in the test harness.
 * Immutable: each setting returns a new plan.
 */
public final class TrainingPlan<I, O> implements Serializable {
    private static final long serialVersionUID = 1L;

    private final Worker<I, O> worker;
    private final ParameterTable[] tables;
    private final Consistency consistency;
    private final int batchSize;
    private final int epochs;
    private final int roundsPerEpoch;
    private final long seed;

    private TrainingPlan(
            Worker<I, O> worker,
            ParameterTable[] tables,
            Consistency consistency,
            int batchSize,
            int epochs,
            int roundsPerEpoch,
            long seed) {
        this.worker = worker;
        this.tables = tables;
        this.consistency = consistency;
        this.batchSize = batchSize;
        this.epochs = epochs;
        this.roundsPerEpoch = roundsPerEpoch;
        this.seed = seed;
    }

    /** One synchronous epoch in batches of 256, with seed 0. */
    public static <I, O> TrainingPlan<I, O> of(Worker<I, O> worker, ParameterTable... tables) {
        Check.between("the number of tables", tables.length, 1, 1000);
        Set<String> names = new HashSet<>();
        for (ParameterTable table : tables) {
            Check.that(names.add(table.name()), "two tables are named " + table.name());
        }
        return new TrainingPlan<>(worker, tables.clone(), Consistency.synchronous(), 256, 1, 0, 0);
    }

    public TrainingPlan<I, O> withConsistency(Consistency consistency) {
        return new TrainingPlan<>(worker, tables, consistency, batchSize, epochs, roundsPerEpoch, seed);
    }

    /** The most examples that one worker learns in one round. */
    public TrainingPlan<I, O> withBatchSize(int batchSize) {
        Check.between("the batch size", batchSize, 1, 1 << 20);
        return new TrainingPlan<>(worker, tables, consistency, batchSize, epochs, roundsPerEpoch, seed);
    }

    /** How often a {@link Dataset} is read. A stream is read once. */
    public TrainingPlan<I, O> withEpochs(int epochs) {
        Check.between("the number of epochs", epochs, 1, Integer.MAX_VALUE);
        return new TrainingPlan<>(worker, tables, consistency, batchSize, epochs, roundsPerEpoch, seed);
    }

    /** Ends an epoch of a stream after every {@code rounds} rounds. With 0, the default, only its end does. */
    public TrainingPlan<I, O> withRoundsPerEpoch(int rounds) {
        Check.between("the rounds per epoch", rounds, 0, Integer.MAX_VALUE);
        return new TrainingPlan<>(worker, tables, consistency, batchSize, epochs, rounds, seed);
    }

    /** Seeds the initial values of the rows. */
    public TrainingPlan<I, O> withSeed(long seed) {
        return new TrainingPlan<>(worker, tables, consistency, batchSize, epochs, roundsPerEpoch, seed);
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

    public int batchSize() {
        return batchSize;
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
