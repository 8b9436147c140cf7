package dev.flinkps.cli.internal.train;

import dev.flinkps.cli.internal.files.UserClasses;
import dev.flinkps.cli.internal.input.KindByName;
import dev.flinkps.cli.internal.terminal.GivenOptions;
import dev.flinkps.cli.internal.terminal.Require;
import dev.flinkps.ml.data.RecordFormat;
import dev.flinkps.ml.data.SparseExample;
import dev.flinkps.ml.learn.Learner;
import dev.flinkps.ml.learn.ModelKind;
import dev.flinkps.ml.learn.Optimizer;
import dev.flinkps.table.ParameterTable;
import dev.flinkps.update.UpdateFunction;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.function.LongToIntFunction;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The options that choose the model and its optimizer. */
public final class ModelOptions {
    @Option(
            names = "--model",
            paramLabel = "NAME",
            converter = KindByName.class,
            description =
                    "logistic (the default), linear, softmax, pa (passive-aggressive), fm (factorization machine), ffm (field-aware), deepfm, dcn, mf (matrix factorization of ratings) or two-tower (implicit feedback). For labels that are numbers, also fm-regression, ffm-regression, deepfm-regression and dcn-regression.")
    public ModelKind kind = ModelKind.LOGISTIC;

    @Option(
            names = "--optimizer",
            paramLabel = "NAME",
            description =
                    "ftrl, adagrad, sgd, momentum, nesterov, rmsprop, adam or adamw. The default is adagrad for embeddings, and otherwise ftrl.")
    private @Nullable Optimizer chosenOptimizer;

    @Option(
            names = "--lr",
            paramLabel = "X",
            description =
                    "The learning rate, for gradients summed over a batch; for pa, the largest step C. For logistic, fm, ffm, deepfm and dcn the default is tried on the first examples, and otherwise it suits the model and the optimizer.")
    private @Nullable Double rate;

    @Option(
            names = "--factor-lr",
            paramLabel = "X",
            description =
                    "The learning rate of factors and embeddings. The default is --lr if that is given. Otherwise it is 1 over the features of an example, up to 0.2, for fm, and 3 over them, up to 0.5, for embeddings.")
    private @Nullable Double factorRate;

    /** Stored options without it are those of a release that had no such limit. */
    @Option(
            names = "--factor-step",
            paramLabel = "X",
            description =
                    "The most that one damped round moves factors, as a share of their rate (default: 0.25 for fm, 0.1 for deepfm and dcn in rounds of up to 2048 examples, and otherwise 0.04).")
    private @Nullable Double factorStep;

    /** Every run settles it, so stored options without it are those of release 0.1. */
    @Option(
            names = "--damping",
            paramLabel = "C",
            description =
                    "Shorten each step by C times its round's curvature, so that large batches do not overshoot. The default is 0.5 for logistic, linear, fm, ffm, deepfm, dcn and their regressions. 0 steps by the plain sum.")
    private @Nullable Double damping;

    /** Every run of a regression settles it, so a trace without it is of a release that learned such labels. */
    @Option(
            names = "--label-reach",
            paramLabel = "X",
            description =
                    "A regression leaves out a label that lies outside the range of those so far by over X times that range's width (default: 20). With 0 it learns every label.")
    private @Nullable Double labelReach;

    @Option(names = "--l1", paramLabel = "X", description = "A penalty that draws weights to zero (default: 0).")
    private @Nullable Double l1;

    @Option(
            names = "--keep-zeros",
            description = "With --l1, also save the rows of zeros, so that a warm start has what they have seen.")
    private boolean keepZeros;

    @Option(
            names = "--l2",
            paramLabel = "X",
            description =
                    "A penalty on large weights (default: 0, except for the factors of fm, ffm, deepfm, dcn and mf).")
    private @Nullable Double l2;

    @Option(
            names = "--rank",
            paramLabel = "N",
            description = "Factors in each row or embedding (default: 16, and 4 for ffm with more than 8 fields).")
    private @Nullable Integer rank;

    @Mixin
    NetOptions net = new NetOptions();

    @Option(
            names = "--scale",
            description =
                    "Learn as if each feature had a root mean square of 1. It is the default with adaptive optimizers, where values are not all 1 or in bins.")
    private boolean scale;

    @Option(names = "--no-scale", description = "Give the optimizer plain gradients.")
    private boolean noScale;

    @Option(
            names = "--seed",
            paramLabel = "N",
            description = "Seeds the shuffling and the initial factors (default: ${DEFAULT-VALUE}).")
    long seed;

    @Option(
            names = "--admit-after",
            paramLabel = "N",
            description = "Learn a feature only from its N-th sighting on (default: ${DEFAULT-VALUE}).")
    private int admitAfter = 1;

    @Option(
            names = "--evict-after",
            paramLabel = "TIME",
            description = "Forget a feature that has not been seen for this long, such as 30d (default: never).")
    private @Nullable Duration evictAfter;

    @Option(
            names = "--negative-rate",
            paramLabel = "R",
            description =
                    "Learn all positives, but only this share of the negatives, such as 0.1. The model's scores stay those of all examples.")
    private double negativeRate = 1;

    @Option(
            names = "--update-function",
            paramLabel = "CLASS",
            description = "Your own UpdateFunction, with a constructor without arguments, in place of --optimizer.")
    private @Nullable String updateFunction;

    @Option(
            names = "--jar",
            paramLabel = "FILE",
            description = "A jar with your classes, sent along with the job. May be repeated.")
    public List<Path> jars = new ArrayList<>();

    private Optimizer optimizer() {
        return chosenOptimizer == null ? kind.defaultOptimizer() : chosenOptimizer;
    }

    /** The values in a row. */
    int rowWidth() {
        return (rank == null ? 1 : rank) * (kind.forClicks() == ModelKind.FFM ? net.fieldCount() : 1);
    }

    private boolean alwaysScales() {
        return kind.hasRank() || kind == ModelKind.PA;
    }

    public double negativeRate() {
        return negativeRate;
    }

    boolean isUnscaledLeastSquares() {
        return kind == ModelKind.LINEAR && !scale && updateFunction == null;
    }

    boolean dependsOnWeightLimits() {
        return admitAfter > 1 || evictAfter != null;
    }

    /** These scale their steps by all gradients so far, so a larger batch needs no other rate. */
    boolean suitsGrowingBatches() {
        return updateFunction == null
                && (!kind.hasEmbeddings() || isDamped())
                && (optimizer() == Optimizer.FTRL || optimizer() == Optimizer.ADAGRAD);
    }

    /** Whether the options are those of a run that release 0.1 began. It tells only once they are settled, or read from a trace. */
    boolean isOfRelease() {
        return damping == null;
    }

    boolean isDamped() {
        return damping != null && damping > 0;
    }

    private boolean canBeDamped() {
        return updateFunction == null
                && Learner.of(kind).withOptimizer(optimizer()).canBeDamped();
    }

    /** Comes first, since the other defaults depend on it. */
    void settleDamping(boolean releaseRules, boolean inRounds) {
        Require.that(
                damping == null || (damping >= 0 && Double.isFinite(damping)),
                "--damping must be 0 or more, but is " + damping + ".");
        Require.that(!releaseRules || !isDamped(), "The checkpoint is of a run without --damping, so leave it out.");
        boolean possible = inRounds && canBeDamped();
        Require.that(
                possible || !isDamped(),
                "--damping is for logistic, linear and fm with ftrl or adagrad, for ffm, deepfm, dcn and the other regressions with adagrad, and for --strategy ps.");
        if (releaseRules) {
            damping = null;
        } else if (damping == null) {
            damping = possible ? Learner.USUAL_DAMPING : 0;
        }
    }

    /** A restored run that had no limit goes on without one. */
    void settleFactorStep(boolean hadNone, boolean largeRounds) {
        Require.that(factorStep == null || factorStep > 0, "--factor-step must be above 0, but is " + factorStep + ".");
        if (factorStep == null && !hadNone && isDamped() && kind.hasRank()) {
            factorStep = Learner.usualFactorStep(kind, largeRounds);
        }
    }

    /** Whether the rate is still to be tried. Plain sums keep their fixed one: a sample's small rounds hide how they overshoot. */
    boolean triesRates() {
        return rate == null && isDamped() && kind.isBinary();
    }

    /** Replaces the fixed rates that {@link #resolve} has set. Empty if the sample cannot tell. */
    OptionalDouble tryRates(
            RecordFormat format,
            List<SparseExample> sample,
            OptionalDouble features,
            int epochs,
            LongToIntFunction examplesInRound)
            throws IOException {
        OptionalDouble best = learner(format).tryRates(sample, examplesInRound);
        if (kind == ModelKind.FM && factorRate == null && features.isPresent()) {
            factorRate = Learner.factorRateFor(features.getAsDouble());
        }
        if (best.isEmpty()) {
            return best;
        }
        // A high rate gets far in the one pass that is tried. Many passes get there anyway, and with less noise.
        double tried = best.getAsDouble();
        rate = (epochs > 2 && tried > optimizer().defaultRate(kind, 1)) ? tried / 2 : tried;
        return OptionalDouble.of(rate);
    }

    /** Call it before {@link #resolve}, which gives other models their fixed rate. */
    void settleEmbeddingRate(double featuresPerExample) {
        if (rate == null && kind != ModelKind.TWO_TOWER && optimizer() == Optimizer.ADAGRAD) {
            double usual = Learner.embeddingRateFor(featuresPerExample);
            if (triesRates()) {
                factorRate = factorRate == null ? usual : factorRate;
            } else {
                rate = usual;
            }
        }
    }

    /** A row of ffm has factors for each field, so many fields get fewer. */
    void settleRank(@Nullable Map<String, String> warmStart) {
        if (rank == null && kind.hasRank()) {
            String usual = kind.forClicks() == ModelKind.FFM && net.fieldCount() > 8 ? "4" : "16";
            rank = Integer.valueOf(warmStart == null ? usual : warmStart.getOrDefault("--rank", usual));
        }
    }

    /** Checks the options, and settles those that were left to the data or to the model of a warm start. */
    void resolve(boolean valuesVary, long examplesPerRound, @Nullable Map<String, String> warmStart) {
        Require.that(
                negativeRate >= 1e-6 && negativeRate <= 1,
                "--negative-rate must be from 0.000001 to 1, but is " + negativeRate + ".");
        Require.that(
                negativeRate == 1 || (kind.isBinary() && kind.hasLogLoss()),
                "--negative-rate is for models that predict the probability of a click, and not for " + name() + ".");
        Require.between("--admit-after", admitAfter, 1, 1_000_000);
        Require.that(
                evictAfter == null || (evictAfter.toSeconds() >= 1 && evictAfter.toDays() <= 3650),
                "--evict-after must be from 1s to 3650d.");
        Require.that(rate == null || (rate > 0 && Double.isFinite(rate)), "--lr must be above 0, but is " + rate + ".");
        Require.that(
                factorRate == null || (kind.hasRank() && isDamped()),
                "--factor-lr is for fm, ffm, deepfm and dcn, with --damping above 0.");
        Require.that(
                factorRate == null || (factorRate > 0 && Double.isFinite(factorRate)),
                "--factor-lr must be above 0, but is " + factorRate + ".");
        Require.that(
                rank == null || kind.hasRank(),
                "--rank is for models with factors or embeddings, and not for " + name() + ".");
        Require.that(
                !kind.hasEmbeddings() || ((l1 == null || l1 == 0) && !scale && !noScale),
                "--l1, --scale and --no-scale do not apply to " + name() + ".");
        Require.that(!(noScale && (scale || alwaysScales())), "--no-scale goes with neither --scale nor pa, fm or mf.");
        Require.that(
                kind != ModelKind.PA || (optimizer() == Optimizer.FTRL && updateFunction == null),
                "pa has its own update rule, and takes no --optimizer or --update-function.");
        Require.that(
                labelReach == null || kind.isRegression(),
                "--label-reach is for labels that are numbers, and not for " + name() + ".");
        if (labelReach == null && kind.isRegression()) {
            labelReach = Learner.USUAL_LABEL_REACH;
        }
        if (rate == null) {
            rate = optimizer().defaultRate(kind, examplesPerRound);
        }
        Map<String, String> earlier = warmStart == null ? Map.of() : warmStart;
        Require.that(
                earlier.getOrDefault("--model", name()).equals(name()),
                "--warm-start has a " + earlier.get("--model") + " model, but --model is " + name() + ".");
        if (!scale && !noScale && !alwaysScales()) {
            // Scaling changes what the slots mean, so a warm start keeps its choice.
            boolean suits =
                    updateFunction == null && optimizer().isAdaptive() && (valuesVary || kind == ModelKind.LINEAR);
            scale = earlier.containsKey("--model") ? earlier.containsKey("--scale") : suits;
        }
    }

    private String name() {
        return kind.id();
    }

    Learner learner(RecordFormat format) throws IOException {
        int sightings = admitAfter;
        Duration idle = evictAfter;
        boolean dropsZeros = l1 != null && l1 > 0 && !keepZeros && !isOfRelease();
        Learner learner = net.applyTo(Learner.of(kind))
                .withOptimizer(optimizer())
                .withScaling(scale)
                .withSeed(seed)
                .withFactorStep(factorStep == null ? Double.POSITIVE_INFINITY : factorStep)
                .withLabelReach(labelReach == null ? 0 : labelReach)
                .withNegativeRate(negativeRate)
                .withTables(table -> {
                    ParameterTable admitting =
                            (dropsZeros ? table.savedWithoutZeroRows() : table).admittedAfter(sightings);
                    return idle == null ? admitting : admitting.evictedAfter(idle);
                });
        learner = learner.withDamping(damping == null ? 0 : damping);
        learner = factorRate == null ? learner : learner.withFactorRate(factorRate);
        learner = rate == null ? learner : learner.withRate(rate);
        learner = l1 == null ? learner : learner.withL1(l1);
        learner = l2 == null ? learner : learner.withL2(l2);
        learner = rank == null ? learner : learner.withRank(rank);
        learner =
                kind == ModelKind.SOFTMAX ? learner.withClasses(format.classes().size()) : learner;
        return updateFunction == null
                ? learner
                : learner.withUpdateFunction(
                        UserClasses.create("--update-function", updateFunction, UpdateFunction.class, jars));
    }

    /** Adds each option with its value, as a user would type it. */
    void addTo(GivenOptions options) {
        options.put("--model", name())
                .put("--optimizer", optimizer())
                .put("--seed", seed)
                .put("--lr", rate)
                .put("--factor-lr", factorRate)
                .put("--factor-step", factorStep)
                .put("--damping", damping)
                .put("--label-reach", labelReach)
                .put("--l1", l1)
                .put("--keep-zeros", (keepZeros && !isOfRelease()) ? true : null)
                .put("--l2", l2)
                .put("--rank", rank)
                .put("--scale", scale ? true : null)
                .put("--admit-after", admitAfter > 1 ? admitAfter : null)
                .put("--evict-after", evictAfter == null ? null : evictAfter.toSeconds() + "s")
                .put("--negative-rate", negativeRate < 1 ? negativeRate : null)
                .put("--update-function", updateFunction);
        net.addTo(options);
    }
}
