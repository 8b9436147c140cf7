package dev.flinkps.ml.learn;

import dev.flinkps.data.BadInputException;
import dev.flinkps.metric.Epoch;
import dev.flinkps.metric.Progress;
import dev.flinkps.ml.data.Negatives;
import dev.flinkps.ml.data.SparseExample;
import dev.flinkps.table.ParameterTable;
import dev.flinkps.update.UpdateFunction;
import dev.flinkps.worker.JoinPlan;
import dev.flinkps.worker.StopRule;
import dev.flinkps.worker.TrainingPlan;
import java.io.Serializable;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.LongToIntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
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
    public static final String LOSS = "loss";

    /** The metric that holds 1 for each example that was classified right, and 0 for the others. */
    public static final String ACCURACY = "accuracy";

    /** As {@link #LOSS}, for examples that are {@link SparseExample#asHeldOut held out}. */
    public static final String VALIDATION_LOSS = "validation_loss";

    /** As {@link #ACCURACY}, for examples that are held out. */
    public static final String VALIDATION_ACCURACY = "validation_accuracy";

    /** The metric that counts the examples that had a value or a label left out, since it was absurdly large beside those before. */
    public static final String OUTLIERS = "outliers";

    /** The {@linkplain #withDamping damping} that suits synchronous rounds of any size. Much less can diverge. */
    public static final double USUAL_DAMPING = 0.5;

    /** The default of {@link #withLabelReach}. */
    public static final double USUAL_LABEL_REACH = 20;

    private static final int BATCH_SIZE = 32;
    private static final double FM_L2 = 0.003;

    private static final double HIGHEST_FACTOR_RATE = 0.2;
    private static final double MF_L2 = 0.1;

    private static final double HIGHEST_EMBEDDING_RATE = 0.5;
    private static final double EMBEDDING_L2 = 0.003;
    private static final double NET_RATE = 0.003;
    private static final int EMBEDDING_BATCH_SIZE = 256;

    /** Changes the table of a model's features, or those of its users and items. */
    @FunctionalInterface
    public interface TableSettings extends Serializable {
        ParameterTable apply(ParameterTable table);
    }

    private final ModelKind kind;

    // Set only on a fresh copy, before anyone else sees it.
    private Optimizer optimizer;
    private @Nullable UpdateFunction custom;
    private double rate;
    private double factorRate;
    private double factorStep;
    private double labelReach = USUAL_LABEL_REACH;
    private int earlierFields;
    private @Nullable Double damping;
    private int patience;
    private double l1;
    private double l2;
    private int rank = 16;
    private int classes = 2;
    private boolean scaled = true;
    private boolean emitsScores;
    private long seed;
    private Architecture shape = Architecture.USUAL;
    private double netRate = NET_RATE;
    private double negativeRate = 1;
    private TableSettings tableSettings = table -> table;

    private Learner(ModelKind kind) {
        this.kind = kind;
        optimizer = kind.defaultOptimizer();
        factorStep = usualFactorStep(kind, false);
    }

    /** With the kind's default optimizer, scaling, rank 16, two classes and seed 0. */
    public static Learner of(ModelKind kind) {
        Learner learner = new Learner(kind);
        learner.l2 = switch (kind) {
            case FM -> FM_L2;
            case MF -> MF_L2;
            case TWO_TOWER -> 0;
            default -> kind.hasEmbeddings() ? EMBEDDING_L2 : 0;
        };
        return learner;
    }

    private Learner with(Consumer<Learner> change) {
        Learner copy = new Learner(kind);
        copy.optimizer = optimizer;
        copy.custom = custom;
        copy.rate = rate;
        copy.factorRate = factorRate;
        copy.factorStep = factorStep;
        copy.labelReach = labelReach;
        copy.earlierFields = earlierFields;
        copy.damping = damping;
        copy.patience = patience;
        copy.l1 = l1;
        copy.l2 = l2;
        copy.rank = rank;
        copy.classes = classes;
        copy.scaled = scaled;
        copy.emitsScores = emitsScores;
        copy.seed = seed;
        copy.shape = shape;
        copy.netRate = netRate;
        copy.negativeRate = negativeRate;
        copy.tableSettings = tableSettings;
        change.accept(copy);
        return copy;
    }

    private static void require(boolean holds, String name, Object value, String range) {
        if (!holds) {
            throw new BadInputException("The " + name + " must be " + range + ", but is " + value + ".");
        }
    }

    /** Passive-aggressive classification has a rule of its own, and ignores this. */
    public Learner withOptimizer(Optimizer optimizer) {
        return with(copy -> copy.optimizer = optimizer);
    }

    /** Takes the place of the optimizer and its rate. It gets gradients, which must add up. */
    public Learner withUpdateFunction(UpdateFunction update) {
        return with(copy -> copy.custom = update);
    }

    /** The learning rate, or the largest step C of passive-aggressive classification. The default is {@link Optimizer#defaultRate}
     * for 64 examples a round. With SGD or momentum and larger rounds, set a lower one. */
    public Learner withRate(double rate) {
        require(rate > 0 && Double.isFinite(rate), "learning rate", rate, "above 0");
        return with(copy -> copy.rate = rate);
    }

    /**
     * Shortens each step by this times the curvature of its round's loss, so that rounds of many thousand examples learn as well
     * as single examples do. It needs {@link #canBeDamped}. With 0 it steps by the plain sum of the gradients. That is the
     * default for logistic regression and factorization machines, though {@link #USUAL_DAMPING} is better, and is the default for the
     * others. A warm start may change it, and a restore may not turn it off.
     */
    public Learner withDamping(double damping) {
        require(damping >= 0 && Double.isFinite(damping), "damping", damping, "0 or more");
        return with(copy -> copy.damping = damping);
    }

    /**
     * Whether this is logistic or linear regression or a factorization machine, with FTRL or Adagrad, or a model with embeddings
     * other than two towers, with Adagrad.
     */
    public boolean canBeDamped() {
        boolean suits =
                switch (kind) {
                    case LOGISTIC, LINEAR, FM -> optimizer == Optimizer.FTRL || optimizer == Optimizer.ADAGRAD;
                    case SOFTMAX, PA, MF, TWO_TOWER -> false;
                    default -> optimizer == Optimizer.ADAGRAD;
                };
        return suits && custom == null;
    }

    private double damping() {
        if (damping != null) {
            return damping;
        }
        return canBeDamped() && kind != ModelKind.LOGISTIC && kind != ModelKind.FM ? USUAL_DAMPING : 0;
    }

    /** A learning rate of their own for the factors of a {@linkplain #withDamping damped} factorization machine, or for damped embeddings. */
    public Learner withFactorRate(double rate) {
        require(rate > 0 && Double.isFinite(rate), "learning rate of the factors", rate, "above 0");
        return with(copy -> copy.factorRate = rate);
    }

    /**
     * The most that one {@linkplain #withDamping damped} round moves a row's factors or embedding, as a share of their rate. It bounds the
     * root mean square of their steps, and may be infinite.
     */
    public Learner withFactorStep(double share) {
        require(share > 0, "largest step of the factors", share, "above 0");
        return with(copy -> copy.factorStep = share);
    }

    /**
     * A regression does not learn a label that lies further outside the range of the labels so far than this many times that range's
     * width, and counts it in {@link #OUTLIERS}. Each such label doubles the reach. With 0 it learns every label.
     */
    public Learner withLabelReach(double widths) {
        require(
                widths == 0 || (widths >= 1 && Double.isFinite(widths)),
                "reach of the labels",
                widths,
                "0, or 1 or more");
        return with(copy -> copy.labelReach = widths);
    }

    /**
     * A value for {@link #withFactorStep}, whose default is that for small rounds. Embeddings have a higher rate than factors, and so take
     * a smaller share of it. Those under a net need longer steps, but these overshoot in large rounds, where every row takes one at once.
     *
     * @param largeRounds whether a round has more than 2,048 examples
     */
    public static double usualFactorStep(ModelKind kind, boolean largeRounds) {
        if (!kind.hasEmbeddings()) {
            return 0.25;
        }
        return kind.hasNet() && !largeRounds ? 0.1 : 0.04;
    }

    /**
     * A rate for the factors of examples with so many features. Each feature is in a pair with every other one, so at a fixed rate
     * wide examples would be learned by heart within one pass.
     */
    public static double factorRateFor(double featuresPerExample) {
        return new BigDecimal(Math.min(HIGHEST_FACTOR_RATE, 1 / featuresPerExample))
                .round(new MathContext(2))
                .doubleValue();
    }

    /** Likewise for {@linkplain ModelKind#hasEmbeddings embeddings} with Adagrad, whose floor allows three times as much, up to 0.5. */
    public static double embeddingRateFor(double featuresPerExample) {
        return new BigDecimal(Math.min(HIGHEST_EMBEDDING_RATE, 3 / featuresPerExample))
                .round(new MathContext(2))
                .doubleValue();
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
        if (!canBeDamped() || !kind.isBinary()) {
            return OptionalDouble.empty();
        }
        Learner logistic = Learner.of(ModelKind.LOGISTIC)
                // Weights beside embeddings have the floor that FTRL has.
                .withOptimizer(kind.hasEmbeddings() ? Optimizer.FTRL : optimizer)
                .withDamping(damping())
                .withScaling(!kind.hasEmbeddings() && (scaled || kind == ModelKind.FM))
                .withL1(l1)
                .withL2(kind.hasRank() ? 0 : l2);
        return RateTrial.best(
                kind.hasEmbeddings()
                        ? sample.stream().map(BatchFormula::squashed).toList()
                        : sample,
                examplesInRound,
                tried -> logistic.withRate(tried).exampleFormula());
    }

    /**
     * Stops when the loss of the {@linkplain SparseExample#asHeldOut held-out} examples has had no new low for so many epochs,
     * from 1 to 99, and leaves the model of the best epoch. This sets the plan's stop rule. While it trains, each row holds a copy of
     * itself, and unless the last epoch is the best, the data is read once more. A restore may not turn it on or off.
     */
    public Learner withPatience(int epochs) {
        require(epochs >= 1 && epochs <= 99, "patience", epochs, "from 1 to 99");
        return with(copy -> copy.patience = epochs);
    }

    /** The epoch whose model {@link #withPatience} leaves. Empty if no example was held out. */
    public static Optional<Epoch> bestEpoch(Progress progress) {
        return BestEpoch.among(progress.recentEpochs());
    }

    /** Draws weights to exactly zero. FTRL weighs it against the loss of all examples so far, and other optimizers against that of each round. */
    public Learner withL1(double l1) {
        require(l1 >= 0 && Double.isFinite(l1), "L1 penalty", l1, "0 or more");
        return with(copy -> copy.l1 = l1);
    }

    /** Weighed as {@link #withL1} is. For a model with a rank it is on the factors and counts for each example, and except for two towers by default is not 0. */
    public Learner withL2(double l2) {
        require(l2 >= 0 && Double.isFinite(l2), "L2 penalty", l2, "0 or more");
        return with(copy -> copy.l2 = l2);
    }

    /** The factors in a row, or for FFM those for each field. */
    public Learner withRank(int rank) {
        if (rank < 1 || rank > 1024) {
            throw new BadInputException("The rank must be from 1 to 1024, but is " + rank + "."
                    + (rank < 1 ? "" : " " + Architecture.millionRows(rank)));
        }
        return with(copy -> copy.rank = rank);
    }

    private Learner shaped(List<Integer> fields, List<Integer> itemFields, List<Integer> hidden, int crossLayers) {
        Architecture changed = new Architecture(
                List.copyOf(fields), List.copyOf(itemFields), List.copyOf(hidden), crossLayers, shape.own());
        return with(copy -> copy.shape = changed);
    }

    /**
     * The {@linkplain SparseExample#field fields} that a net or FFM takes, such as {@code format.featureFields()}. Features of other
     * fields still have their weights. The default is field 0 alone.
     */
    public Learner withFields(List<Integer> fields) {
        return shaped(fields, shape.itemFields(), shape.hidden(), shape.crossLayers());
    }

    /**
     * Says that the model of a warm start has only so many of the {@linkplain #withFields fields}, which come first. The others
     * start without effect, and are then learned. A net of your own cannot gain fields.
     */
    public Learner withEarlierFields(int count) {
        require(count >= 1, "number of earlier fields", count, "1 or more");
        return with(copy -> copy.earlierFields = count);
    }

    /** The fields of each of two towers. The first of each is its id. By default the user is field 0, and the item is field 1. */
    public Learner withTowers(List<Integer> userFields, List<Integer> itemFields) {
        return shaped(userFields, itemFields, shape.hidden(), shape.crossLayers());
    }

    /** The sizes of the hidden layers of DeepFM or DCN. The default is 128 and 64. */
    public Learner withHidden(List<Integer> sizes) {
        return shaped(shape.fields(), shape.itemFields(), sizes, shape.crossLayers());
    }

    /** The cross layers of DCN. The default is 2. */
    public Learner withCrossLayers(int count) {
        return shaped(shape.fields(), shape.itemFields(), shape.hidden(), count);
    }

    /** Takes the place of the net of DeepFM, beside its pairs, or of all layers of DCN. Only {@link #predictor} can score the model. */
    public Learner withNet(DenseNet net) {
        require(kind.hasNet(), "kind of a model with a net", kind, "DEEPFM or DCN");
        return with(copy -> copy.shape =
                new Architecture(shape.fields(), shape.itemFields(), shape.hidden(), shape.crossLayers(), net));
    }

    /** The rate of Adam, which updates a net's tensors. The default is 0.003. */
    public Learner withNetRate(double rate) {
        require(rate > 0 && Double.isFinite(rate), "learning rate of the net", rate, "above 0");
        return with(copy -> copy.netRate = rate);
    }

    /**
     * About how much heap so many workers and their servers need together for a model with embeddings, beside the row caches.
     *
     * @param featuresInBatch the features of all examples in one worker's batch
     */
    public long heapBytes(int workers, long featuresInBatch) {
        shape.check(kind, rank);
        return shape.heapBytes(kind, rank, workers, featuresInBatch);
    }

    /** The classes of softmax regression. */
    public Learner withClasses(int classes) {
        require(classes >= 2 && classes <= 1000, "number of classes", classes, "from 2 to 1000");
        return with(copy -> copy.classes = classes);
    }

    /**
     * Whether logistic, linear and softmax regression learn as if each feature and the label had a root mean square of 1. The
     * other models always do. With classes and features that are all 1, turning it off only saves time.
     */
    public Learner withScaling(boolean scaled) {
        return with(copy -> copy.scaled = scaled);
    }

    /**
     * Says that only this share of the negatives is among the examples that are learned. Training then subtracts the share's logarithm
     * from their margins, so the model itself is that of all examples, and no way of scoring needs a correction. It is for models
     * that predict the probability of one of two classes.
     */
    public Learner withNegativeRate(double share) {
        Negatives.checkedRate(share);
        require(
                share == 1 || (kind.isBinary() && kind.hasLogLoss()),
                "model with a negative rate",
                kind.id(),
                "one that predicts the probability of a click");
        return with(copy -> copy.negativeRate = share);
    }

    /** Whether the workers emit each example's score. */
    public Learner withScores(boolean emitsScores) {
        return with(copy -> copy.emitsScores = emitsScores);
    }

    /** Seeds the initial factors, and is the plan's seed. */
    public Learner withSeed(long seed) {
        return with(copy -> copy.seed = seed);
    }

    /** For admission, eviction and the like. */
    public Learner withTables(TableSettings settings) {
        return with(copy -> copy.tableSettings = settings);
    }

    /** One synchronous epoch in batches of 32, or with embeddings of 256. {@link ModelKind#defaultEpochs} suits a dataset better. */
    public TrainingPlan<SparseExample, ScoredBatch> plan() {
        Formula formula = formula();
        TrainingPlan<SparseExample, ScoredBatch> plan = TrainingPlan.of(
                        new FormulaWorker(
                                kind, formula, emitsScores, patience > 0, negativeRate, damping() > 0, labelReach),
                        formula.tables().toArray(ParameterTable[]::new))
                .withBatchSize(kind.hasEmbeddings() ? EMBEDDING_BATCH_SIZE : BATCH_SIZE)
                .withSeed(seed);
        return patience == 0
                ? plan
                : plan.withStopRule(new BestEpoch(StopRule.noImprovement(VALIDATION_LOSS, patience)));
    }

    /**
     * For logistic and linear regression: the same updates as {@link #plan} makes without damping, and with one batch for each epoch.
     *
     * @param broadcastsAll see {@link JoinPlan#broadcastsAll}
     */
    public JoinPlan<SparseExample> joinPlan(int iterations, boolean broadcastsAll) {
        if ((damping != null && damping > 0) || patience > 0 || negativeRate < 1) {
            throw new BadInputException("Training by join takes no damping, patience or negative rate.");
        }
        if (!(withDamping(0).formula() instanceof LinearFormula linear)) {
            throw new BadInputException("Only logistic and linear regression can be trained by join.");
        }
        return new LinearJoin(linear, iterations, broadcastsAll);
    }

    /** Scores with what this learner has trained. */
    public Predictor predictor() {
        return new Predictor(kind, formula());
    }

    /** What {@link Predictor#of} and {@code flink-ps predict} need among the properties of the saved model. */
    public Map<String, String> properties() {
        Map<String, String> properties = new TreeMap<>(Map.of("--model", kind.id()));
        shape.addTo(properties, kind);
        if (kind.hasRank()) {
            properties.put("--rank", String.valueOf(rank));
        } else if (kind == ModelKind.SOFTMAX) {
            properties.put(
                    "--classes",
                    IntStream.range(0, classes).mapToObj(String::valueOf).collect(Collectors.joining(",")));
        }
        return properties;
    }

    /** The model that these properties describe, as far as scoring needs it. */
    static Learner ofModel(ModelKind kind, Map<String, String> properties) {
        return of(kind).withRank(Integer.parseInt(properties.getOrDefault("--rank", "1")))
                .with(copy -> copy.shape = Architecture.of(properties));
    }

    private Formulas formulas() {
        if (damping() > 0 && !canBeDamped()) {
            throw new BadInputException(
                    "Damping is for logistic and linear regression and factorization machines, with FTRL or Adagrad, and for FFM, DeepFM and DCN with Adagrad.");
        }
        require(l1 == 0 || !kind.hasEmbeddings(), "L1 penalty", l1, "0 for a model with embeddings");
        double settled = rate > 0 ? rate : optimizer.defaultRate(kind, 2 * BATCH_SIZE);
        return new Formulas(
                kind,
                new Formulas.Steps(
                        optimizer,
                        custom,
                        settled,
                        factorRate > 0 ? factorRate : settled,
                        factorStep,
                        netRate,
                        damping(),
                        l1,
                        l2),
                shape,
                earlierFields,
                rank,
                classes,
                scaled,
                patience > 0,
                seed,
                tableSettings::apply);
    }

    Formula formula() {
        return formulas().formula();
    }

    ExampleFormula exampleFormula() {
        return formulas().exampleFormula();
    }
}
