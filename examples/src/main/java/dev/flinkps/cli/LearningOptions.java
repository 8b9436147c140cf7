package dev.flinkps.cli;

import dev.flinkps.ml.data.SparseExample;
import dev.flinkps.ml.linear.LogisticRegression;
import dev.flinkps.ml.linear.ScoredBatch;
import dev.flinkps.table.ParameterTable;
import dev.flinkps.update.UpdateFunction;
import dev.flinkps.update.Updates;
import dev.flinkps.worker.Consistency;
import dev.flinkps.worker.TrainingPlan;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that decide what is learned, and the plan that they make. */
final class LearningOptions {
    private static final int LARGEST_BATCH = 16_384;
    private static final int FEATURES_IN_LARGEST_BATCH = 1_000_000;

    enum ModelKind {
        LOGISTIC
    }

    enum Optimizer {
        FTRL,
        ADAGRAD,
        SGD,
        MOMENTUM,
        NESTEROV,
        RMSPROP,
        ADAM,
        ADAMW;

        UpdateFunction withRate(double lr) {
            return switch (this) {
                case FTRL -> Updates.ftrl(lr, 1, 0, 0);
                case ADAGRAD -> Updates.adagrad(lr);
                case SGD -> Updates.sgd(lr);
                case MOMENTUM -> Updates.momentum(lr, 0.9);
                case NESTEROV -> Updates.nesterov(lr, 0.9);
                case RMSPROP -> Updates.rmsprop(lr);
                case ADAM -> Updates.adam(lr);
                case ADAMW -> Updates.adamW(lr, 0.01);
            };
        }
    }

    @Option(
            names = "--model",
            paramLabel = "NAME",
            description = "The model: logistic (the default), for labels 1 and 0 or -1.")
    ModelKind model = ModelKind.LOGISTIC;

    @Option(
            names = "--optimizer",
            paramLabel = "NAME",
            description = "ftrl (the default), adagrad, sgd, momentum, nesterov, rmsprop, adam or adamw.")
    Optimizer optimizer = Optimizer.FTRL;

    @Option(
            names = "--lr",
            paramLabel = "X",
            description =
                    "The learning rate, for gradients summed over a batch. The default suits the optimizer: 0.1 for ftrl and adagrad.")
    @Nullable
    Double rate;

    @Option(names = "--epochs", paramLabel = "N", description = "Passes over the data (default: ${DEFAULT-VALUE}).")
    int epochs = 1;

    @Option(
            names = "--batch-size",
            paramLabel = "N",
            description =
                    "Examples for each worker and round. The default is 128, which in bsp with ftrl or adagrad grows as far as 16384.")
    @Nullable
    Integer batchSize;

    @Option(
            names = "--consistency",
            paramLabel = "MODE",
            description =
                    "bsp (the default) is synchronous and reproducible, ssp:K lets reads lag by K rounds, and async never waits.")
    Consistency consistency = Consistency.synchronous();

    @Option(
            names = "--seed",
            paramLabel = "N",
            description = "Seeds random initial values; logistic starts from zeros (default: ${DEFAULT-VALUE}).")
    long seed;

    @Option(
            names = "--admit-after",
            paramLabel = "N",
            description = "Learn a feature only from its N-th sighting on (default: ${DEFAULT-VALUE}).")
    int admitAfter = 1;

    @Option(
            names = "--evict-after",
            paramLabel = "TIME",
            description = "Forget a feature that has not been seen for this long, such as 30d (default: never).")
    @Nullable
    Duration evictAfter;

    @Option(
            names = "--update-function",
            paramLabel = "CLASS",
            description = "Your own UpdateFunction, with a constructor without arguments, in place of --optimizer.")
    @Nullable
    String updateFunction;

    @Option(
            names = "--jar",
            paramLabel = "FILE",
            description = "A jar with your classes, sent along with the job. May be repeated.")
    List<Path> jars = new ArrayList<>();

    TrainingPlan<SparseExample, ScoredBatch> plan(int workers, double featuresPerExample, boolean emitsScores)
            throws IOException {
        Require.between("--admit-after", admitAfter, 1, 1_000_000);
        Require.that(
                evictAfter == null || (evictAfter.toSeconds() >= 1 && evictAfter.toDays() <= 3650),
                "--evict-after must be from 1s to 3650d.");
        Require.between("--epochs", epochs, 1, 1_000_000);
        Require.between("--batch-size", fixedBatchSize(), 1, 1 << 20);
        Require.that(rate == null || (rate > 0 && Double.isFinite(rate)), "--lr must be above 0, but is " + rate + ".");
        double lr = rate(workers);
        UpdateFunction update = updateFunction != null
                ? UserClasses.create("--update-function", updateFunction, UpdateFunction.class, jars)
                : optimizer.withRate(lr);
        TrainingPlan<SparseExample, ScoredBatch> plan = LogisticRegression.plan(
                        weights -> limited(weights.updatedBy(update)), emitsScores)
                .withEpochs(epochs)
                .withConsistency(consistency)
                .withSeed(seed);
        // These two scale their steps by all gradients so far, so a larger batch needs no other rate. With stale reads
        // on top, though, large batches overshoot.
        boolean grows = batchSize == null
                && updateFunction == null
                && consistency.isSynchronous()
                && (optimizer == Optimizer.FTRL || optimizer == Optimizer.ADAGRAD);
        int largest = (int) Math.max(1, Math.min(LARGEST_BATCH, FEATURES_IN_LARGEST_BATCH / featuresPerExample));
        return grows ? plan.withBatchesGrowingTo(largest) : plan.withBatchSize(fixedBatchSize());
    }

    private ParameterTable limited(ParameterTable weights) {
        return evictAfter == null
                ? weights.admittedAfter(admitAfter)
                : weights.admittedAfter(admitAfter).evictedAfter(evictAfter);
    }

    private int fixedBatchSize() {
        return batchSize == null ? 128 : batchSize;
    }

    private double rate(int workers) {
        if (rate != null) {
            return rate;
        }
        // Plain SGD steps grow with the summed gradient, so its rate must shrink as a round takes in more examples.
        double perRound = Math.min(0.02, 0.4 / fixedBatchSize() / workers);
        return switch (optimizer) {
            case FTRL, ADAGRAD -> 0.1;
            case SGD -> perRound;
            case MOMENTUM, NESTEROV -> perRound / 4;
            case RMSPROP, ADAM, ADAMW -> 0.01;
        };
    }

    /** Each option with its value, as a user would type it. */
    Map<String, String> asOptions(int workers) {
        Map<String, String> options = new TreeMap<>(Map.of(
                "--model", model.name().toLowerCase(Locale.ROOT),
                "--optimizer", optimizer.name().toLowerCase(Locale.ROOT),
                "--epochs", String.valueOf(epochs),
                "--consistency", consistency.toString(),
                "--seed", String.valueOf(seed)));
        if (batchSize != null) {
            options.put("--batch-size", batchSize.toString());
        }
        if (admitAfter > 1) {
            options.put("--admit-after", String.valueOf(admitAfter));
        }
        if (evictAfter != null) {
            options.put("--evict-after", evictAfter.toSeconds() + "s");
        }
        if (updateFunction != null) {
            options.put("--update-function", updateFunction);
        }
        options.put("--lr", String.valueOf(rate(workers)));
        return options;
    }
}
