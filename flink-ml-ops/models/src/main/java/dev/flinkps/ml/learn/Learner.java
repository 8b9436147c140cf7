package dev.flinkps.ml.learn;

import static dev.flinkps.ml.learn.ModelSettings.CROSS_LAYERS;
import static dev.flinkps.ml.learn.ModelSettings.DAMPING;
import static dev.flinkps.ml.learn.ModelSettings.FACTOR_LR;
import static dev.flinkps.ml.learn.ModelSettings.FACTOR_STEP;
import static dev.flinkps.ml.learn.ModelSettings.FIELDS;
import static dev.flinkps.ml.learn.ModelSettings.HIDDEN;
import static dev.flinkps.ml.learn.ModelSettings.ITEM_FIELDS;
import static dev.flinkps.ml.learn.ModelSettings.KEEP_ZEROS;
import static dev.flinkps.ml.learn.ModelSettings.L1;
import static dev.flinkps.ml.learn.ModelSettings.L2;
import static dev.flinkps.ml.learn.ModelSettings.LABEL_REACH;
import static dev.flinkps.ml.learn.ModelSettings.LR;
import static dev.flinkps.ml.learn.ModelSettings.MODEL;
import static dev.flinkps.ml.learn.ModelSettings.NET;
import static dev.flinkps.ml.learn.ModelSettings.NET_LR;
import static dev.flinkps.ml.learn.ModelSettings.OPTIMIZER;
import static dev.flinkps.ml.learn.ModelSettings.RANK;
import static dev.flinkps.ml.learn.ModelSettings.SCALE;
import static dev.flinkps.ml.learn.ModelSettings.SEED;
import static dev.flinkps.ml.learn.ModelSettings.UPDATE_FUNCTION;
import static dev.flinkps.ml.learn.ScheduleSettings.KEEP_LAST;
import static dev.flinkps.ml.learn.ScheduleSettings.NEGATIVE_RATE;
import static dev.flinkps.ml.learn.ScheduleSettings.PATIENCE;
import static dev.flinkps.ml.spec.ColumnSettings.CLASSES;
import static dev.flinkps.ml.spec.ColumnSettings.HEADS;

import dev.flinkps.data.BadInputException;
import dev.flinkps.metric.Epoch;
import dev.flinkps.metric.LabelTally;
import dev.flinkps.metric.Progress;
import dev.flinkps.ml.data.RecordFormat;
import dev.flinkps.ml.data.SparseExample;
import dev.flinkps.ml.internal.design.Assembly;
import dev.flinkps.ml.internal.design.BatchSizes;
import dev.flinkps.ml.internal.design.Body;
import dev.flinkps.ml.internal.design.Defaults;
import dev.flinkps.ml.internal.formulas.Formula;
import dev.flinkps.ml.internal.formulas.LinearFormula;
import dev.flinkps.ml.internal.given.UserClasses;
import dev.flinkps.ml.internal.training.BestEpoch;
import dev.flinkps.ml.internal.training.FormulaWorker;
import dev.flinkps.ml.internal.training.LinearJoin;
import dev.flinkps.ml.internal.training.RateTrial;
import dev.flinkps.ml.internal.updates.Steps;
import dev.flinkps.ml.spec.HeadSpec;
import dev.flinkps.ml.spec.Setting;
import dev.flinkps.ml.spec.Spec;
import dev.flinkps.table.ParameterTable;
import dev.flinkps.update.UpdateFunction;
import dev.flinkps.worker.JoinPlan;
import dev.flinkps.worker.StopRule;
import dev.flinkps.worker.TrainingPlan;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.function.LongToIntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A model and how to train it, on files or on a stream. Gradients are summed over a batch, so a rare feature learns equally
 * fast at any batch size. Immutable: each setting returns a new learner.
 *
 * <pre>{@code
 * ParameterServer.on(env, files.shuffled(1)).saveTo("model").run(Learner.of(ModelKind.FM).withRank(16).plan());
 * }</pre>
 */
public final class Learner implements Serializable {
    private static final long serialVersionUID = 1L;

    /** The metric that holds the loss of each labelled example, from before it was learned and without its weight. */
    public static final String LOSS = FormulaWorker.LOSS;

    /** The metric that holds 1 for each example that was classified right, and 0 for the others. */
    public static final String ACCURACY = FormulaWorker.ACCURACY;

    /** As {@link #LOSS}, for examples that are {@link SparseExample#asHeldOut held out}. */
    public static final String VALIDATION_LOSS = FormulaWorker.VALIDATION_LOSS;

    /** As {@link #ACCURACY}, for examples that are held out. */
    public static final String VALIDATION_ACCURACY = FormulaWorker.VALIDATION_ACCURACY;

    /** The metric that counts the examples that had a value or a label left out, since it was absurdly large beside those before. */
    public static final String OUTLIERS = FormulaWorker.OUTLIERS;

    /** The {@linkplain #withDamping damping} that suits synchronous rounds of any size. Much less can diverge. */
    public static final double USUAL_DAMPING = Defaults.DAMPING;

    private static final int USUAL_BATCH = 32;

    /** A plan does not know its workers. Batches for so many are small enough for a few thousand examples too. */
    private static final int ASSUMED_WORKERS = 8;

    /** Small factors need many rounds before they show in the loss, and the data may be too short for those in larger batches. */
    private static final int LARGEST_FOR_FACTORS = 256;

    /** Changes the table of a model's features, or those of its users and items. */
    @FunctionalInterface
    public interface TableSettings extends Serializable {
        ParameterTable apply(ParameterTable table);
    }

    private final Spec spec;

    /** The one whose defaults it takes. */
    private final ModelKind kind;

    /** What a spec cannot say. */
    private final Parts parts;

    private record Parts(
            @Nullable UpdateFunction update, @Nullable DenseNet net, TableSettings tables, boolean emitsScores)
            implements Serializable {}

    private Learner(Spec spec, Parts parts) {
        this.spec = spec;
        this.parts = parts;
        kind = shape().learnsAs();
    }

    /** With the default of each of the {@link ModelSettings}, and two classes. */
    public static Learner of(ModelKind kind) {
        return of(Spec.EMPTY.with(MODEL, kind));
    }

    /** With a spec's {@link ModelSettings}, its classes, its heads, its patience and its negative rate. */
    public static Learner of(Spec spec) {
        Spec own = spec.only(ModelSettings.ALL)
                .over(spec.only(List.of(CLASSES, HEADS, PATIENCE, KEEP_LAST, NEGATIVE_RATE)));
        UpdateFunction update = own.find(UPDATE_FUNCTION)
                .map(name -> UserClasses.create(UPDATE_FUNCTION.toString(), name, UpdateFunction.class))
                .orElse(null);
        return new Learner(own, new Parts(update, new ModelShape(own).ownNet(), table -> table, false));
    }

    private <T> Learner with(Setting<T> setting, T value) {
        return new Learner(spec.with(setting, value), parts);
    }

    private Optimizer optimizer() {
        return spec.find(OPTIMIZER).orElse(kind.defaultOptimizer());
    }

    private int rank() {
        return spec.find(RANK).orElse(16);
    }

    private boolean isScaled() {
        return spec.find(SCALE).orElse(!shape().hasOwnHeads());
    }

    private boolean keepsBest() {
        return spec.has(PATIENCE) && !spec.is(KEEP_LAST);
    }

    private double l2() {
        return spec.find(L2).orElse(kind.body().l2());
    }

    private ModelShape shape() {
        return new ModelShape(spec);
    }

    private static void require(boolean holds, String name, Object value, String range) {
        if (!holds) {
            throw new BadInputException("The " + name + " must be " + range + ", but is " + value + ".");
        }
    }

    /** Passive-aggressive classification has a rule of its own, and ignores this. */
    public Learner withOptimizer(Optimizer optimizer) {
        return with(OPTIMIZER, optimizer);
    }

    /** Takes the place of the optimizer and its rate. It gets gradients, which must add up. */
    public Learner withUpdateFunction(UpdateFunction update) {
        return new Learner(spec, new Parts(update, parts.net, parts.tables, parts.emitsScores));
    }

    /** The learning rate, or the largest step C of passive-aggressive classification. The default is {@link Optimizer#defaultRate}
     * for 64 examples a round. With SGD or momentum and larger rounds, set a lower one. */
    public Learner withRate(double rate) {
        return with(LR, rate);
    }

    /**
     * Shortens each step by this times the curvature of its round's loss, so that rounds of many thousand examples learn as well
     * as single examples do. It needs {@link #canBeDamped}. The default is then {@link #USUAL_DAMPING}. With 0 it steps by the plain sum of the
     * gradients. A warm start may change it, and a restore may not turn it off.
     */
    public Learner withDamping(double damping) {
        return with(DAMPING, damping);
    }

    /**
     * Whether this is logistic or linear regression or a factorization machine, with FTRL or Adagrad, or a model with embeddings
     * other than two towers, with Adagrad.
     */
    public boolean canBeDamped() {
        return kind.defaults().isDamped(rule());
    }

    private Steps.Rule rule() {
        if (parts.update != null) {
            return Steps.Rule.OTHER;
        }
        return optimizer() == Optimizer.FTRL
                ? Steps.Rule.FTRL
                : optimizer() == Optimizer.ADAGRAD ? Steps.Rule.ADAGRAD : Steps.Rule.OTHER;
    }

    private double damping() {
        return spec.find(DAMPING).orElse(canBeDamped() ? USUAL_DAMPING : 0);
    }

    /** A learning rate of their own for the factors of a {@linkplain #withDamping damped} factorization machine, or for damped embeddings. */
    public Learner withFactorRate(double rate) {
        return with(FACTOR_LR, rate);
    }

    /**
     * The most that one {@linkplain #withDamping damped} round moves a row's factors or embedding, as a share of their rate. It bounds the
     * root mean square of their steps, and may be infinite.
     */
    public Learner withFactorStep(double share) {
        return with(FACTOR_STEP, share);
    }

    /**
     * A regression does not learn a label that lies further outside the range of the labels so far than this many times that range's
     * width, and counts it in {@link #OUTLIERS}. Each such label doubles the reach. With 0 it learns every label.
     */
    public Learner withLabelReach(double widths) {
        return with(LABEL_REACH, widths);
    }

    /** A rate for {@linkplain ModelKind#hasEmbeddings embeddings} with Adagrad. It falls as examples get wider, or they would be learned by heart. */
    public static double embeddingRateFor(double featuresPerExample) {
        return Defaults.embeddingRate(featuresPerExample);
    }

    /**
     * The rate from 0.00625 to 3.2 that gives logistic regression with these settings the lowest progressive loss on a sample,
     * such as the first 10,000 examples. It is tried in this thread, and the same sample always gives the same rate. For a
     * model with factors or embeddings it is the rate of the weights, so give those {@linkplain #withFactorRate their own}.
     *
     * @param examplesInRound over all workers, such as {@code round -> workers * plan.batchSize(round)}
     * @return empty unless the learner is for clicks and {@link #canBeDamped}, and the sample's second half has 20 examples of each label
     */
    public OptionalDouble tryRates(List<SparseExample> sample, LongToIntFunction examplesInRound) {
        if (!canBeDamped() || !(kind.isBinary() || shape().hasOwnHeads())) {
            return OptionalDouble.empty();
        }
        Learner logistic = Learner.of(ModelKind.LOGISTIC)
                // Weights beside embeddings have the floor that FTRL has.
                .withOptimizer(kind.hasEmbeddings() ? Optimizer.FTRL : optimizer())
                .withDamping(damping())
                .withScaling(!kind.hasEmbeddings() && (isScaled() || kind.hasRank()))
                .withL1(spec.get(L1))
                .withL2(kind.hasRank() ? 0 : l2());
        return RateTrial.best(
                kind.hasEmbeddings() || shape().hasOwnHeads() ? shape().forTrial(sample) : sample,
                examplesInRound,
                tried -> logistic.withRate(tried).formula());
    }

    /**
     * Stops when the loss of the {@linkplain SparseExample#asHeldOut held-out} examples has had no new low for so many epochs,
     * from 1 to 99, and leaves the model of the best epoch. This sets the plan's stop rule. While it trains, each row holds a copy of
     * itself, and unless the last epoch is the best, the data is read once more. A restore may not turn it on or off.
     */
    public Learner withPatience(int epochs) {
        return with(PATIENCE, epochs);
    }

    /** The name under which one of several heads has a metric such as {@link #LOSS}. That metric itself then holds the weighted sum of their losses. */
    public static String metricOf(String head, String metric) {
        return LabelTally.metricOf(head, metric);
    }

    /** The epoch whose model {@link #withPatience} leaves. Empty if no example was held out. */
    public static Optional<Epoch> bestEpoch(Progress progress) {
        return BestEpoch.among(progress.recentEpochs());
    }

    /** Draws weights to exactly zero. FTRL weighs it against the loss of all examples so far, and other optimizers against that of each round. */
    public Learner withL1(double l1) {
        return with(L1, l1);
    }

    /** Weighed as {@link #withL1} is. For a model with a rank it is on the factors and counts for each example, and except for two towers by default is not 0. */
    public Learner withL2(double l2) {
        return with(L2, l2);
    }

    /** The factors in a row, or for FFM those for each field. */
    public Learner withRank(int rank) {
        return with(RANK, rank);
    }

    /**
     * The {@linkplain SparseExample#field fields} that a net or FFM takes, such as {@code format.featureFields()}. Features of other
     * fields still have their weights. The default is field 0 alone.
     */
    public Learner withFields(List<Integer> fields) {
        return with(FIELDS, fields);
    }

    /** The fields, the histories, the shared embeddings and the heads of a format that has a schema. For two towers, it takes those of each side. */
    public Learner withColumnsOf(RecordFormat format) {
        Learner learner = new Learner(shape().withSharing(format.sharing()), parts);
        learner = format.heads().isEmpty() ? learner : learner.withHeads(format.heads());
        return kind.retrieves()
                ? learner.withTowers(format.userFields(), format.itemFields())
                : learner.withFields(format.featureFields());
    }

    /** Makes a field a history, oldest first, of which so many of the newest features count. Its keys are those of the candidate's field. */
    public Learner withHistory(int field, int candidate, int length) {
        require(length >= 1 && length <= 1000, "length of a history", length, "from 1 to 1000");
        return new Learner(
                shape().withSharing(Stream.concat(
                                shape().sharing().stream().filter(shared -> shared.field() != field),
                                Stream.of(new RecordFormat.Sharing(field, candidate, length)))
                        .toList()),
                parts);
    }

    /** In DeepFM or DCN, gives one field's embeddings a length, and a table, of their own. */
    public Learner withRankOf(int field, int rank) {
        Map<Integer, Integer> ranks = shape().ranks();
        ranks.put(field, rank);
        return new Learner(shape().withRanks(ranks), parts);
    }

    /** Gives the model an output for each head. Its examples then have {@linkplain SparseExample#withLabels a label for each}. */
    public Learner withHeads(List<HeadSpec> heads) {
        return with(HEADS, heads);
    }

    /** The fields of each of two towers. The first of each is its id. By default the user is field 0, and the item is field 1. */
    public Learner withTowers(List<Integer> userFields, List<Integer> itemFields) {
        return with(FIELDS, userFields).with(ITEM_FIELDS, itemFields);
    }

    /** The sizes of the hidden layers of DeepFM or DCN. The default is 128 and 64. */
    public Learner withHidden(List<Integer> sizes) {
        return with(HIDDEN, sizes);
    }

    /** The cross layers of DCN. The default is 2. */
    public Learner withCrossLayers(int count) {
        return with(CROSS_LAYERS, count);
    }

    /** Takes the place of the net of DeepFM, beside its pairs, or of all layers of DCN. Others can score the model if the net's class is public, and its only constructor has no arguments.
     * Otherwise only {@link #predictor} can. */
    public Learner withNet(DenseNet net) {
        require(kind.hasNet(), "kind of a model with a net", kind, "DEEPFM or DCN");
        return new Learner(
                spec.with(NET, net.getClass().getName()),
                new Parts(parts.update, net, parts.tables, parts.emitsScores));
    }

    /** The rate of Adam, which updates a net's tensors. The default is 0.003. */
    public Learner withNetRate(double rate) {
        return with(NET_LR, rate);
    }

    /** The classes of softmax regression. */
    public Learner withClasses(int classes) {
        require(classes >= 2 && classes <= 1000, "number of classes", classes, "from 2 to 1000");
        return with(
                CLASSES, IntStream.range(0, classes).mapToObj(String::valueOf).toList());
    }

    /**
     * Whether logistic, linear and softmax regression learn as if each feature and the label had a root mean square of 1. The
     * other models always do. With classes and features that are all 1, turning it off only saves time.
     */
    public Learner withScaling(boolean scaled) {
        return with(SCALE, scaled);
    }

    /**
     * Says that only this share of the negatives is among the examples that are learned. Training then subtracts the share's logarithm
     * from their margins, so the model itself is that of all examples, and no way of scoring needs a correction. It is for models
     * that predict the probability of one of two classes.
     */
    public Learner withNegativeRate(double share) {
        require(
                share == 1 || kind.predictsClicks(),
                "model with a negative rate",
                kind.id(),
                "one that predicts the probability of a click");
        return with(NEGATIVE_RATE, share);
    }

    /** Whether the workers emit each example's score. */
    public Learner withScores(boolean emitsScores) {
        return new Learner(spec, new Parts(parts.update, parts.net, parts.tables, emitsScores));
    }

    /** Seeds the initial factors, and is the plan's seed. */
    public Learner withSeed(long seed) {
        return with(SEED, seed);
    }

    /** For admission, eviction and the like. */
    public Learner withTables(TableSettings settings) {
        return new Learner(spec, new Parts(parts.update, parts.net, settings, parts.emitsScores));
    }

    /**
     * One synchronous epoch. {@link ModelKind#defaultEpochs} suits a dataset better. With damping, batches grow from 32 examples to 4,000,
     * or with a rank to 256. Plain sums keep a batch of 32, or with embeddings of 256 and for two towers of 512.
     */
    public TrainingPlan<SparseExample, ScoredBatch> plan() {
        Formula formula = formula();
        TrainingPlan<SparseExample, ScoredBatch> plan = TrainingPlan.of(
                        new ScoringWorker(this, formula), formula.tables().toArray(ParameterTable[]::new))
                .withSeed(spec.get(SEED));
        return withBatches(spec.find(PATIENCE)
                .map(epochs -> StopRule.noImprovement(VALIDATION_LOSS, epochs))
                .map(rule -> plan.withStopRule(keepsBest() ? new BestEpoch(rule) : rule))
                .orElse(plan));
    }

    /** Flink finds the type of the outputs only in a subclass. It is static, so that the learner does not travel with the job. */
    private static final class ScoringWorker extends FormulaWorker<ScoredBatch> {
        private static final long serialVersionUID = 1L;

        ScoringWorker(Learner of, Formula formula) {
            super(
                    of.shape().kind().head(),
                    formula,
                    of.parts.emitsScores ? ScoredBatch.Builder::new : null,
                    of.keepsBest(),
                    of.spec.get(NEGATIVE_RATE),
                    of.damping() > 0,
                    of.spec.get(LABEL_REACH));
        }
    }

    /** Plain sums bear large batches only if the data is large too, which a learner cannot see. */
    private TrainingPlan<SparseExample, ScoredBatch> withBatches(TrainingPlan<SparseExample, ScoredBatch> plan) {
        Defaults defaults = kind.defaults();
        double values = kind.hasEmbeddings()
                ? features() * rank() * defaults.ranksInRow(spec.get(FIELDS).size())
                : Defaults.ASSUMED_FEATURES;
        BatchSizes sizes = defaults.batches(values, ASSUMED_WORKERS, damping() > 0);
        sizes = kind.hasRank() && !kind.hasEmbeddings() ? sizes.atMost(LARGEST_FOR_FACTORS) : sizes;
        return damping() > 0
                ? defaults.growing(plan, sizes)
                : plan.withBatchSize(kind.hasEmbeddings() ? sizes.first() : USUAL_BATCH);
    }

    private double features() {
        return Defaults.featuresIn(spec.get(FIELDS).size());
    }

    /** A single field may hold any number of features, so only several say how wide an example is. */
    private OptionalDouble rateByWidth() {
        boolean suits = kind.hasEmbeddings()
                ? kind.defaults().hasEmbeddingRate() && rule() == Steps.Rule.ADAGRAD
                : damping() > 0;
        return suits && !spec.has(LR) && spec.get(FIELDS).size() > 1
                ? OptionalDouble.of(kind.defaults().factorRate(features()))
                : OptionalDouble.empty();
    }

    /**
     * For logistic and linear regression: the same updates as {@link #plan} makes without damping, and with one batch for each epoch.
     *
     * @param broadcastsAll see {@link JoinPlan#broadcastsAll}
     */
    public JoinPlan<SparseExample> joinPlan(int iterations, boolean broadcastsAll) {
        if (spec.find(DAMPING).orElse(0.0) > 0 || spec.has(PATIENCE) || spec.get(NEGATIVE_RATE) < 1) {
            throw new BadInputException("Training by join takes no damping, patience or negative rate.");
        }
        if (!(withDamping(0).formula() instanceof LinearFormula linear)) {
            throw new BadInputException("Only logistic and linear regression can be trained by join.");
        }
        return new LinearJoin(linear, iterations, broadcastsAll);
    }

    /** Scores with what this learner has trained. */
    public Predictor predictor() {
        return new Predictor(shape(), formula());
    }

    /** What {@link Predictor#of} and {@code flink-ps predict} need among the properties of the saved model. */
    public Map<String, String> properties() {
        Spec stored = spec.with(MODEL, spec.get(MODEL)).with(DAMPING, damping());
        stored = kind.hasRank() ? stored.with(RANK, rank()) : stored.without(List.of(RANK));
        stored = kind.hasFields() ? stored.with(FIELDS, spec.get(FIELDS)) : stored;
        stored = kind.retrieves() ? stored.with(ITEM_FIELDS, spec.get(ITEM_FIELDS)) : stored;
        stored = kind.hasNet() ? stored.with(HIDDEN, spec.get(HIDDEN)) : stored;
        stored = kind.body().has(Body.Trait.CROSS_LAYERS) ? stored.with(CROSS_LAYERS, spec.get(CROSS_LAYERS)) : stored;
        stored = kind.defaults().choosesScaling() ? stored.with(SCALE, isScaled()) : stored.without(List.of(SCALE));
        return (kind.hasManyClasses()
                        ? stored.withDefault(CLASSES, List.of("0", "1"))
                        : stored.without(List.of(CLASSES)))
                .properties();
    }

    Formula formula() {
        shape().check();
        if (damping() > 0 && !canBeDamped()) {
            throw new BadInputException(
                    "Damping is for logistic and linear regression and factorization machines, with FTRL or Adagrad, and for FFM, DeepFM and DCN with Adagrad.");
        }
        double l1 = spec.get(L1);
        require(l1 == 0 || !kind.hasEmbeddings(), "L1 penalty", l1, "0 for a model with embeddings");
        double usual = optimizer().defaultRate(kind, 2 * USUAL_BATCH);
        // The damped weights of a model of clicks keep a rate of their own.
        boolean sharesRate = kind.hasEmbeddings() && !(kind.isBinary() && damping() > 0);
        double rate = spec.find(LR).orElse(sharesRate ? rateByWidth().orElse(usual) : usual);
        boolean dropsZeros = l1 > 0 && !spec.is(KEEP_ZEROS);
        return new Assembly(
                        kind.body(),
                        kind.head(),
                        new Steps(
                                rule(),
                                parts.update == null ? optimizer().updateFunction(rate) : parts.update,
                                rate,
                                spec.find(FACTOR_LR).orElse(rateByWidth().orElse(rate)),
                                spec.find(FACTOR_STEP).orElse(kind.defaults().factorStep(false)),
                                spec.get(NET_LR),
                                damping(),
                                l1,
                                l2()),
                        shape().architecture(parts.net),
                        rank(),
                        spec.find(CLASSES).map(List::size).orElse(2),
                        isScaled(),
                        keepsBest(),
                        spec.get(SEED),
                        table -> parts.tables.apply(dropsZeros ? table.savedWithoutZeroRows() : table))
                .formula();
    }
}
