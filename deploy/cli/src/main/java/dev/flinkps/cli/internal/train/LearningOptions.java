package dev.flinkps.cli.internal.train;

import static java.util.Objects.requireNonNull;

import dev.flinkps.cli.internal.input.DataOptions;
import dev.flinkps.cli.internal.terminal.GivenOptions;
import dev.flinkps.cli.internal.terminal.Require;
import dev.flinkps.cli.internal.terminal.Terminal;
import dev.flinkps.data.Dataset;
import dev.flinkps.ml.data.ExampleFiles;
import dev.flinkps.ml.data.RecordFormat;
import dev.flinkps.ml.data.SparseExample;
import dev.flinkps.ml.learn.Learner;
import dev.flinkps.ml.learn.ModelKind;
import dev.flinkps.ml.learn.ScoredBatch;
import dev.flinkps.worker.Consistency;
import dev.flinkps.worker.JoinPlan;
import dev.flinkps.worker.StopRule;
import dev.flinkps.worker.TrainingPlan;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The options that decide how a model goes through the data, and the plan that they make. */
public final class LearningOptions {
    /** From so many examples on, logistic regression has had its rounds while its batches were growing. */
    private static final int ENOUGH_FOR_LOGISTIC = 50_000;

    /** For sizing batches, where a stream's examples cannot be looked at first. */
    private static final int ASSUMED_FEATURES = 250;

    private static final int JOIN_ITERATIONS = 100;
    private static final int MOST_FM_EPOCHS = 30;
    private static final int FEWEST_TO_HOLD_OUT = 100;

    enum Strategy {
        PS,
        JOIN,
        BROADCAST
    }

    @Mixin
    public ModelOptions model = new ModelOptions();

    @Option(
            names = "--epochs",
            paramLabel = "N",
            description =
                    "Passes over the data. The default is 1 for logistic, 5 for pa, 10 for softmax and two-tower, 20 for mf, 30 for linear, and 100 by join. fm, ffm, deepfm and dcn hold examples out, and keep the best of up to 30.")
    private @Nullable Integer epochs;

    @Option(
            names = "--batch-size",
            paramLabel = "N",
            description =
                    "Examples for each worker and round. The default is 128, which in bsp with ftrl or adagrad grows as far as 16384. With embeddings it grows to 1024 for two workers, and is 512 for two-tower. Small files and many workers get less.")
    private @Nullable Integer batchSize;

    /** Stored options without it are those of a run whose batches had the full size from the start. */
    @Option(
            names = "--first-batch-size",
            paramLabel = "N",
            description =
                    "Start with batches of N, and double them over every 32 rounds up to --batch-size. By default, damped rounds of over 2048 examples start at 256, and others at their full size.")
    private @Nullable Integer firstBatchSize;

    @Option(
            names = "--consistency",
            paramLabel = "MODE",
            description =
                    "bsp (the default) is synchronous and reproducible, ssp:K lets reads lag by K rounds, and async never waits.")
    private Consistency consistency = Consistency.synchronous();

    @Option(
            names = "--strategy",
            paramLabel = "NAME",
            description =
                    "ps (the default); or for logistic and linear on files, one update an epoch by join, or by full broadcast to compare with.")
    Strategy strategy = Strategy.PS;

    @Option(
            names = "--shuffle",
            description =
                    "Give each epoch another order, through a temporary file. It is the default for several epochs, and for files that are sorted by their label.")
    private boolean shuffle;

    @Option(names = "--no-shuffle", description = "Keep the order of the files.")
    private boolean noShuffle;

    @Option(
            names = "--validation",
            paramLabel = "PATH",
            description = "Held-out data, scored at the end of each epoch.")
    private @Nullable String validation;

    @Option(
            names = "--hold-out",
            paramLabel = "N",
            description = "Use about one record in N of the data for validation, and do not learn it.")
    private @Nullable Integer holdOut;

    @Option(
            names = "--patience",
            paramLabel = "N",
            description = "Stop when the validation loss has had no new low for N epochs, and save the best epoch.")
    private @Nullable Integer patience;

    @Option(names = "--keep-last", description = "With --patience, save the last epoch's model, and not the best.")
    private boolean keepLast;

    @Mixin
    private Terminal terminal = new Terminal();

    private BatchSizes batches = BatchSizes.USUAL;
    private boolean releaseRules;
    private double featuresPerExample;

    /** Makes every default that of release 0.1, whose checkpoints can only go on under them. Call it before {@link #resolve}. */
    public void keepReleaseRules() {
        releaseRules = true;
    }

    boolean mayShuffle() {
        return !noShuffle && strategy == Strategy.PS;
    }

    /** Keeps the order of the files for several epochs too. */
    void keepOrder() {
        shuffle = false;
        noShuffle = true;
    }

    /** Makes shuffling the default for one epoch too. */
    void preferShuffling() {
        shuffle |= mayShuffle();
    }

    /** Checks the options, and settles those that were left to the data, which for a stream is null. */
    public void resolve(
            @Nullable ExampleFiles files, RecordFormat format, int workers, @Nullable Map<String, String> warmStart)
            throws IOException {
        resolve(files, format, workers, warmStart, Map.of(), List.of());
    }

    /** The same, with the properties of the run that it goes on from, and the first examples of a stream. Both may be none. */
    public void resolve(
            @Nullable ExampleFiles files,
            RecordFormat format,
            int workers,
            @Nullable Map<String, String> warmStart,
            Map<String, String> earlier,
            List<SparseExample> streamSample)
            throws IOException {
        check(files != null);
        model.settleDamping(releaseRules, strategy == Strategy.PS);
        boolean restored = !earlier.isEmpty() && !earlier.equals(warmStart);
        boolean largeRounds = BatchSizes.makesLargeRounds(batchSize, workers);
        model.settleFactorStep(restored && !earlier.containsKey("--factor-step"), largeRounds);
        FirstExamples sample = files == null
                ? FirstExamples.ofStream(releaseRules ? List.of() : streamSample)
                : FirstExamples.of(files, model.triesRates() || (model.kind.hasFields() && !format.isTable()));
        Require.that(
                files == null
                        || sample.head().isEmpty()
                        || sample.head().stream().anyMatch(example -> example.weight() > 0),
                "--weight gives each of the first " + sample.head().size() + " examples a weight of 0.");
        batches = BatchSizes.forFeatures(
                files == null ? ASSUMED_FEATURES : sample.features().orElse(ASSUMED_FEATURES));
        batches = model.isDamped() ? batches.sharedBy(workers) : batches;
        featuresPerExample =
                sample.features().orElse(Math.max(1, 2 * format.featureFields().size()));
        // A model of another kind is refused below, and with a clearer message.
        boolean sameKind = model.kind.id().equals(earlier.get("--model"));
        model.net.resolve(model.kind, format, sample.all(), sameKind ? earlier : Map.of(), restored);
        model.settleRank(warmStart);
        if (model.kind.hasEmbeddings()) {
            model.settleEmbeddingRate(featuresPerExample);
            batches = BatchSizes.forEmbeddings(
                    featuresPerExample * model.rowWidth(), workers, model.kind == ModelKind.TWO_TOWER);
            batches = model.isDamped() ? batches.startingSmall(workers) : batches;
        }
        if (batchSize != null && largeRounds && firstBatchSize == null && !restored && model.isDamped()) {
            // However well they are damped, a few large steps learn little, and an empty model scores all of the first
            // round.
            firstBatchSize =
                    Math.min(batchSize, BatchSizes.USUAL.sharedBy(workers).first());
        }
        if (files != null) {
            settleEpochs(fitBatches(files, workers));
        } else {
            epochs = 1;
        }
        Require.that(patience == null || validates(), "--patience needs --validation or --hold-out.");
        // In a file that is sorted by user, two towers would get a user's own items as the negatives.
        shuffle |= !noShuffle
                && (epochs() > 1 || (files != null && model.kind == ModelKind.TWO_TOWER))
                && strategy == Strategy.PS;
        long examplesPerRound = strategy == Strategy.PS
                ? (long) fixedBatch() * workers
                : requireJoinable(files).count(Long.MAX_VALUE);
        Require.that(
                strategy == Strategy.PS
                        || model.kind != ModelKind.LINEAR
                        || !earlier.isEmpty()
                        || !sample.labelsAreFarFromZero(),
                "The labels' mean is far from zero beside their deviation, and training by join cannot reach it. Subtract it from them, or use --strategy ps.");
        boolean binned = !format.settings().getOrDefault("format", "").equals("libsvm")
                && !format.settings().getOrDefault("numbers", "").equals("raw");
        boolean tries = model.triesRates();
        model.resolve((files == null || sample.valuesVary()) && !binned, examplesPerRound, warmStart);
        if (tries) {
            tryRates(sample, format, workers);
        }
    }

    private void check(boolean onFiles) {
        Require.that(
                onFiles || ((epochs == null || epochs == 1) && !shuffle && !validates()),
                "A stream or a join is read once, so --epochs, --shuffle, --hold-out and --validation do not apply.");
        Require.that(!(shuffle && noShuffle), "Give --shuffle or --no-shuffle, not both.");
        Require.that(validation == null || holdOut == null, "Give --validation or --hold-out, not both.");
        Require.that(
                !releaseRules || holdOut == null, "The checkpoint is of a run without --hold-out, so leave it out.");
        Require.between("--hold-out", holdOut == null ? 2 : holdOut, 2, 1_000_000);
        Require.between("--patience", patience == null ? 1 : patience, 1, 99);
        Require.between("--batch-size", batchSize == null ? 1 : batchSize, 1, 1 << 20);
        Require.that(
                firstBatchSize == null || (batchSize != null && firstBatchSize >= 1 && firstBatchSize <= batchSize),
                "--first-batch-size needs --batch-size, and must be from 1 to that.");
        Require.between("--epochs", epochs(), 1, 1_000_000);
    }

    private boolean validates() {
        return validation != null || holdOut != null;
    }

    /** Gives small files smaller batches. Returns the number of examples, or a lower bound if they are many. */
    private long fitBatches(ExampleFiles files, int workers) throws IOException {
        long enough = model.kind == ModelKind.LOGISTIC ? ENOUGH_FOR_LOGISTIC : batches.enoughExamples(workers);
        long count = files.count(enough);
        batches = count >= enough ? batches : batches.forEpochOf(count, workers);
        return count;
    }

    /** No number of epochs suits a factorization machine on all data: some is learned by heart in two, and some needs twenty. */
    private void settleEpochs(long examples) {
        if (epochs != null) {
            return;
        }
        boolean overfits =
                model.kind == ModelKind.FM || (model.kind.hasEmbeddings() && model.kind != ModelKind.TWO_TOWER);
        if (overfits && !releaseRules && (validates() || examples >= FEWEST_TO_HOLD_OUT)) {
            holdOut = validates() ? holdOut : Integer.valueOf(examples < 1000 ? 5 : examples < 5000 ? 10 : 20);
            // Small factors need some rounds before they show in the loss, and short epochs cost little.
            patience = patience != null ? patience : Integer.valueOf(examples < 50_000 ? 5 : 2);
            epochs = MOST_FM_EPOCHS;
        } else {
            epochs = strategy == Strategy.PS ? model.kind.defaultEpochs() : JOIN_ITERATIONS;
        }
    }

    private void tryRates(FirstExamples sample, RecordFormat format, int workers) throws IOException {
        List<SparseExample> examples = new ArrayList<>(sample.all());
        if (shuffle) {
            Collections.shuffle(examples, new Random(model.seed));
        }
        TrainingPlan<SparseExample, ScoredBatch> plan = plan(format, false);
        model.tryRates(format, examples, sample.features(), epochs(), round -> workers * plan.batchSize(round))
                .ifPresent(rate -> terminal.err()
                        .printf(
                                Locale.ROOT,
                                "Tried learning rates on the first %,d examples, and chose --lr %s.%n",
                                examples.size(),
                                rate));
    }

    private int fixedBatch() {
        return batchSize != null ? batchSize : batches.first();
    }

    private ExampleFiles requireJoinable(@Nullable ExampleFiles files) {
        Require.that(
                files != null && (model.kind == ModelKind.LOGISTIC || model.kind == ModelKind.LINEAR),
                "--strategy join and broadcast are for logistic and linear, on files.");
        Require.that(
                batchSize == null
                        && consistency.isSynchronous()
                        && !shuffle
                        && !validates()
                        && !model.dependsOnWeightLimits(),
                "Training by join makes one update from all examples. It takes no --batch-size, --consistency, --shuffle, --validation, --hold-out, --admit-after or --evict-after.");
        return requireNonNull(files);
    }

    int epochs() {
        return epochs == null ? 1 : epochs;
    }

    /** What the workers read in each epoch. */
    public Dataset<SparseExample> dataset(ExampleFiles files, DataOptions data, RecordFormat format)
            throws IOException {
        ExampleFiles kept =
                (holdOut == null ? files : files.withoutEvery(holdOut)).keepingNegatives(model.negativeRate());
        Dataset<SparseExample> learned = shuffle ? kept.shuffled(model.seed) : kept;
        if (!validates()) {
            return learned;
        }
        ExampleFiles heldOut = (holdOut != null
                        ? files.onlyEvery(holdOut)
                        : data.openWhole(requireNonNull(validation), format))
                .asHeldOut();
        return learned.followedBy(model.kind == ModelKind.TWO_TOWER ? heldOut.shuffled(model.seed) : heldOut);
    }

    /** Refuses a model with embeddings that is past the limits, or that this process is too small to train. */
    void checkMemory(RecordFormat format, int workers, boolean inThisProcess) throws IOException {
        if (model.kind.hasEmbeddings()) {
            long needed = model.learner(format).heapBytes(workers, (long)
                    (featuresPerExample * (batchSize != null ? batchSize : batches.largest())));
            long heap = Runtime.getRuntime().maxMemory();
            Require.that(
                    !inThisProcess || needed < heap / 4 * 3,
                    String.format(
                            Locale.ROOT,
                            "The net and the batches of %d workers need about %,d MB, and Flink needs more, but the heap has %,d MB. Lower --rank, --hidden or --batch-size, or raise -Xmx in FLINK_PS_JAVA_OPTS.",
                            workers,
                            needed / 1_000_000,
                            heap / 1_000_000));
        }
    }

    public TrainingPlan<SparseExample, ScoredBatch> plan(RecordFormat format, boolean emitsScores) throws IOException {
        Learner learner = model.learner(format).withScores(emitsScores);
        boolean keepsBest = !keepLast && !model.isOfRelease();
        TrainingPlan<SparseExample, ScoredBatch> plan = (patience != null && keepsBest
                        ? learner.withPatience(patience)
                        : learner)
                .plan()
                .withEpochs(epochs())
                .withConsistency(consistency);
        plan = patience == null || keepsBest
                ? plan
                : plan.withStopRule(StopRule.noImprovement(Learner.VALIDATION_LOSS, patience));
        if (batchSize != null && firstBatchSize != null) {
            return plan.withBatchesGrowing(firstBatchSize, batchSize);
        }
        // With stale reads on top, large batches overshoot. Those of embeddings never get large.
        return batchSize == null
                        && (consistency.isSynchronous() || model.kind.hasEmbeddings())
                        && model.suitsGrowingBatches()
                ? plan.withBatchesGrowing(batches.first(), batches.largest())
                : plan.withBatchSize(fixedBatch());
    }

    JoinPlan<SparseExample> joinPlan(RecordFormat format) throws IOException {
        return model.learner(format).joinPlan(epochs(), strategy == Strategy.BROADCAST);
    }

    /** Each option with its value, as a user would type it from any directory. */
    public Map<String, String> asOptions() {
        GivenOptions options = new GivenOptions()
                .put("--epochs", epochs)
                .put("--consistency", consistency)
                .put("--batch-size", batchSize)
                .put("--first-batch-size", firstBatchSize)
                .put("--strategy", strategy)
                .put("--shuffle", shuffle ? true : null)
                .put("--validation", validation == null ? null : DataOptions.absolute(validation))
                .put("--hold-out", holdOut)
                .put("--patience", patience)
                .put("--keep-last", (keepLast && !releaseRules) ? true : null);
        model.addTo(options);
        return options.values;
    }
}
