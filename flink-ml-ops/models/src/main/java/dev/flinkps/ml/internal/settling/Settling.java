package dev.flinkps.ml.internal.settling;

import static dev.flinkps.ml.learn.ModelSettings.DAMPING;
import static dev.flinkps.ml.learn.ModelSettings.FACTOR_LR;
import static dev.flinkps.ml.learn.ModelSettings.FACTOR_STEP;
import static dev.flinkps.ml.learn.ModelSettings.FIELDS;
import static dev.flinkps.ml.learn.ModelSettings.LABEL_REACH;
import static dev.flinkps.ml.learn.ModelSettings.LR;
import static dev.flinkps.ml.learn.ModelSettings.MODEL;
import static dev.flinkps.ml.learn.ModelSettings.OPTIMIZER;
import static dev.flinkps.ml.learn.ModelSettings.RANK;
import static dev.flinkps.ml.learn.ModelSettings.SCALE;
import static dev.flinkps.ml.learn.ModelSettings.SEED;
import static dev.flinkps.ml.learn.ModelSettings.UPDATE_FUNCTION;
import static dev.flinkps.ml.learn.ScheduleSettings.BATCH_SIZE;
import static dev.flinkps.ml.learn.ScheduleSettings.CONSISTENCY;
import static dev.flinkps.ml.learn.ScheduleSettings.EPOCHS;
import static dev.flinkps.ml.learn.ScheduleSettings.FIRST_BATCH_SIZE;
import static dev.flinkps.ml.learn.ScheduleSettings.HOLD_OUT;
import static dev.flinkps.ml.learn.ScheduleSettings.PATIENCE;
import static dev.flinkps.ml.learn.ScheduleSettings.SHUFFLE;
import static dev.flinkps.ml.learn.ScheduleSettings.STRATEGY;
import static dev.flinkps.ml.learn.ScheduleSettings.VALIDATION;
import static dev.flinkps.ml.spec.ColumnSettings.FORMAT;
import static dev.flinkps.ml.spec.ColumnSettings.NUMBERS;

import dev.flinkps.ml.data.RecordFormat;
import dev.flinkps.ml.data.SparseExample;
import dev.flinkps.ml.internal.design.BatchSizes;
import dev.flinkps.ml.internal.design.Defaults;
import dev.flinkps.ml.internal.given.Require;
import dev.flinkps.ml.learn.Learner;
import dev.flinkps.ml.learn.ModelKind;
import dev.flinkps.ml.learn.ModelShape;
import dev.flinkps.ml.learn.Optimizer;
import dev.flinkps.ml.learn.ScheduleSettings;
import dev.flinkps.ml.learn.ScoredBatch;
import dev.flinkps.ml.spec.ColumnSettings;
import dev.flinkps.ml.spec.Spec;
import dev.flinkps.worker.TrainingPlan;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.OptionalDouble;
import java.util.OptionalLong;
import java.util.Random;
import java.util.function.Consumer;

/** Gives a value to each setting of learning that was left open. Settling its result again changes nothing. */
public final class Settling {
    /** From so many examples on, logistic regression has had its rounds while its batches were growing. */
    private static final int ENOUGH_FOR_LOGISTIC = 50_000;

    private static final int JOIN_ITERATIONS = 100;

    /** Two towers with a history tell many more users apart, and each example moves many embeddings. */
    private static final int RANK_BY_HISTORY = 64;

    private static final int EPOCHS_BY_HISTORY = 5;
    private static final int MOST_EPOCHS_WITH_HOLD_OUT = 30;
    private static final int FEWEST_TO_HOLD_OUT = 100;

    private final ModelKind kind;
    private final Defaults defaults;
    private final Optimizer optimizer;
    private final RecordFormat format;
    private final TrainingData data;
    private final int workers;
    private final Origin origin;
    private final boolean inRounds;
    private final boolean hasOwnHeads;

    private Spec spec;
    private BatchSizes batches = BatchSizes.USUAL;
    private double features;

    private Settling(Spec given, RecordFormat format, TrainingData data, int workers, Origin origin) {
        this.format = format;
        this.data = data;
        this.workers = workers;
        this.origin = origin;
        kind = new ModelShape(given).learnsAs();
        hasOwnHeads = new ModelShape(given).hasOwnHeads();
        defaults = new Defaults(kind.body(), kind.head());
        optimizer = given.find(OPTIMIZER).orElse(kind.defaultOptimizer());
        inRounds = given.get(STRATEGY) == ScheduleSettings.Strategy.PS;
        spec = format.spec()
                .over(given.without(ColumnSettings.ALL))
                .with(MODEL, given.get(MODEL))
                .with(OPTIMIZER, optimizer)
                .with(SEED, given.get(SEED))
                .with(CONSISTENCY, given.get(CONSISTENCY))
                .with(STRATEGY, given.get(STRATEGY));
    }

    /**
     * Refuses settings that contradict each other, and settles the rest.
     *
     * @param given with all that it inherits from its origin
     * @param format whose columns are settled
     * @param notes hears what was chosen, where that took a trial
     */
    public static Settled settle(
            Spec given, RecordFormat format, TrainingData data, int workers, Origin origin, Consumer<String> notes)
            throws IOException {
        Spec shared = new ModelShape(given).withSharing(format.sharing());
        new ModelShape(shared).check();
        Conflicts.refuse(shared, data.isBounded());
        return new Settling(shared, format, data, workers, origin).settle(notes);
    }

    static boolean validates(Spec spec) {
        return spec.has(VALIDATION) || spec.has(HOLD_OUT);
    }

    private Settled settle(Consumer<String> notes) throws IOException {
        settleDamping();
        // Plain sums keep their fixed rate, since a sample's small rounds hide how they overshoot.
        boolean triesRates = !spec.has(LR) && isDamped() && (kind.isBinary() || hasOwnHeads);
        FirstExamples sample = data.first(triesRates || (kind.hasFields() && !format.isTable()));
        checkSample(sample);
        features = sample.features()
                .orElse(Defaults.featuresIn(format.featureFields().size()));
        spec = NetShape.settle(spec, format, sample.all(), origin);
        settleRank();
        settleBatches(sample);
        settleEpochs();
        settleRates(triesRates);
        settleScaling(sample);
        spec = kind.isRegression() || hasOwnHeads ? spec.with(LABEL_REACH, spec.get(LABEL_REACH)) : spec;
        if (triesRates) {
            tryRates(sample, notes);
        }
        return settled();
    }

    private Settled settled() {
        return new Settled(spec, batches, features);
    }

    private boolean isDamped() {
        return spec.get(DAMPING) > 0;
    }

    private boolean hasLargeRounds() {
        return BatchSizes.makesLargeRounds(spec.find(BATCH_SIZE).orElse(null), workers);
    }

    private void settleDamping() {
        boolean possible = inRounds && Learner.of(spec).canBeDamped();
        spec = spec.withDefault(DAMPING, possible ? Learner.USUAL_DAMPING : 0);
        Require.that(
                possible || !isDamped(),
                "`damping` is for logistic, linear and fm with ftrl or adagrad, for ffm, deepfm, dcn and the other regressions with adagrad, and for `strategy ps`.");
        if (isDamped() && kind.hasRank()) {
            spec = spec.withDefault(FACTOR_STEP, defaults.factorStep(hasLargeRounds()));
        } else {
            spec = spec.without(List.of(FACTOR_STEP));
            Require.that(!spec.has(FACTOR_LR), "`factor-lr` is for fm, ffm, deepfm and dcn, with `damping` above 0.");
        }
    }

    private void checkSample(FirstExamples sample) {
        Require.that(
                !data.isBounded()
                        || sample.head().isEmpty()
                        || sample.head().stream().anyMatch(example -> example.weight() > 0),
                "`weight` gives each of the first " + sample.head().size() + " examples a weight of 0.");
        Require.that(
                inRounds
                        || !kind.isLeastSquares()
                        || origin.kind() != Origin.Kind.NOTHING
                        || !sample.labelsAreFarFromZero(),
                "The labels' mean is far from zero beside their deviation, and training by join cannot reach it. Subtract it from them, or use `strategy ps`.");
    }

    private int ranksInRow() {
        return defaults.ranksInRow(spec.get(FIELDS).size());
    }

    private void settleRank() {
        spec = kind.hasRank()
                ? spec.withDefault(RANK, retrievesByHistory() ? RANK_BY_HISTORY : ranksInRow() > 8 ? 4 : 16)
                : spec;
    }

    private boolean retrievesByHistory() {
        return kind.retrieves() && format.sharing().stream().anyMatch(shared -> shared.length() > 0);
    }

    private void settleBatches(FirstExamples sample) {
        double values = kind.hasEmbeddings()
                ? features * (spec.get(RANK) * ranksInRow())
                : data.isBounded() ? sample.features().orElse(Defaults.ASSUMED_FEATURES) : Defaults.ASSUMED_FEATURES;
        batches = defaults.batches(values, workers, isDamped());
        // However well they are damped, a few large steps learn little, and an empty model scores all of the first
        // round.
        if (spec.has(BATCH_SIZE) && hasLargeRounds() && !origin.isRestore() && isDamped()) {
            spec = spec.withDefault(
                    FIRST_BATCH_SIZE,
                    Math.min(
                            spec.get(BATCH_SIZE),
                            BatchSizes.USUAL.sharedBy(workers).first()));
        }
    }

    private void settleEpochs() throws IOException {
        long enough = kind.predictsClicks() && !kind.hasRank() ? ENOUGH_FOR_LOGISTIC : batches.enoughExamples(workers);
        OptionalLong counted = data.count(enough);
        long examples = counted.orElse(enough);
        batches = examples >= enough ? batches : batches.forEpochOf(examples, workers);
        // No number of epochs suits factors on all data: some is learned by heart in two, and some needs twenty.
        boolean overfits = kind.hasRank() && !kind.recommends();
        if (counted.isEmpty()) {
            spec = spec.with(EPOCHS, 1);
        } else if (!spec.has(EPOCHS)
                && overfits
                && !origin.isRestore()
                && (validates(spec) || examples >= FEWEST_TO_HOLD_OUT)) {
            spec = validates(spec) ? spec : spec.with(HOLD_OUT, examples < 1000 ? 5 : examples < 5000 ? 10 : 20);
            // Small factors need some rounds before they show in the loss, and short epochs cost little.
            spec = spec.withDefault(PATIENCE, examples < 50_000 ? 5 : 2).with(EPOCHS, MOST_EPOCHS_WITH_HOLD_OUT);
        } else {
            spec = spec.withDefault(
                    EPOCHS,
                    retrievesByHistory() ? EPOCHS_BY_HISTORY : inRounds ? kind.defaultEpochs() : JOIN_ITERATIONS);
        }
        Require.that(!spec.has(PATIENCE) || validates(spec), "`patience` needs `validation` or `hold-out`.");

        // With features from events, shuffled passes look better on held-out rows than they are on later ones.
        boolean keepsOrder = spec.has(ColumnSettings.FEATURES) && !kind.retrieves();
        // In a file that is sorted by user, two towers would get a user's own items as the negatives.
        if (inRounds && !keepsOrder && (spec.get(EPOCHS) > 1 || (counted.isPresent() && kind.retrieves()))) {
            spec = spec.withDefault(SHUFFLE, true);
        }
    }

    private void settleRates(boolean triesRates) throws IOException {
        if (defaults.hasEmbeddingRate() && optimizer == Optimizer.ADAGRAD && !spec.has(LR)) {
            spec = spec.withDefault(triesRates ? FACTOR_LR : LR, defaults.factorRate(features));
        }
        if (!spec.has(LR)) {
            long examplesPerRound = inRounds
                    ? (long) spec.find(BATCH_SIZE).orElse(batches.first()) * workers
                    : data.count(Long.MAX_VALUE).orElseThrow();
            spec = spec.with(LR, optimizer.defaultRate(kind, examplesPerRound));
        }
    }

    private void settleScaling(FirstExamples sample) {
        if (defaults.choosesScaling() && !hasOwnHeads) {
            boolean binned = !spec.get(FORMAT).equals("libsvm")
                    && !spec.find(NUMBERS).orElse("bins").equals("raw");
            boolean valuesVary = (!data.isBounded() || sample.valuesVary()) && !binned;
            spec = spec.withDefault(
                    SCALE,
                    !spec.has(UPDATE_FUNCTION) && optimizer.isAdaptive() && (valuesVary || kind.isLeastSquares()));
        }
    }

    private void tryRates(FirstExamples sample, Consumer<String> notes) {
        List<SparseExample> examples = new ArrayList<>(sample.all());
        if (spec.is(SHUFFLE)) {
            Collections.shuffle(examples, new Random(spec.get(SEED)));
        }
        Learner learner = Learner.of(spec);
        TrainingPlan<SparseExample, ScoredBatch> plan = settled().plan(learner);
        OptionalDouble best = learner.tryRates(examples, round -> workers * plan.batchSize(round));
        if (kind.hasRank() && !kind.hasEmbeddings() && sample.features().isPresent()) {
            spec = spec.withDefault(FACTOR_LR, defaults.factorRate(features));
        }
        best.ifPresent(tried -> {
            // A high rate gets far in the one pass that is tried. Many passes get there anyway, and with less noise.
            double rate = spec.get(EPOCHS) > 2 && tried > optimizer.defaultRate(kind, 1) ? tried / 2 : tried;
            spec = spec.with(LR, rate);
            notes.accept(String.format(
                    Locale.ROOT,
                    "Tried learning rates on the first %,d examples, and chose `lr` %s.",
                    examples.size(),
                    rate));
        });
    }
}
