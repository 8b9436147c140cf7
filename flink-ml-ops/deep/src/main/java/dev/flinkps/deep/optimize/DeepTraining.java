package dev.flinkps.deep.optimize;

import dev.flinkps.kv.KVPlan;
import dev.flinkps.ml.internal.given.Require;
import dev.flinkps.table.ParameterTable;
import dev.flinkps.worker.Consistency;
import java.io.Serializable;
import java.util.EnumMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Trains an {@link Objective} with one of the distributed optimizers, as a program on the key-value store. Immutable: each
 * setting returns a new one.
 *
 * <pre>{@code
 * DeepTraining training = DeepTraining.of(Method.LSGD, ImageClassifier.of(Nets.CNN7, ImageSets.cifar10(folder), 1), 4);
 * ParameterServer.on(env).workers(4).saveTo("run").run(training.with(Setting.G_COMM, 16).plan());
 * }</pre>
 */
public final class DeepTraining implements Serializable {
    private static final long serialVersionUID = 1L;

    /** The metric that holds each training example's loss. */
    public static final String LOSS = "loss";

    /** Tickets are counted in a float. */
    private static final int MOST_BATCHES_BETWEEN_TESTS = 1 << 23;

    final Method method;
    final Objective objective;
    final int workers;

    // Set only on a fresh copy, before anyone else sees it.
    private final EnumMap<Setting, Double> settings = new EnumMap<>(Setting.class);
    private @Nullable LocalOptimizer local;
    boolean freePace;
    long seed;

    private DeepTraining(Method method, Objective objective, int workers) {
        this.method = method;
        this.objective = objective;
        this.workers = workers;
    }

    /** In fixed rounds, which give the same bits every time, with seed 0. The job must have this many workers. */
    public static DeepTraining of(Method method, Objective objective, int workers) {
        Require.that(
                workers >= 1 && workers <= 1000 && (method != Method.SGD || workers == 1),
                "Sequential SGD takes one worker, and the others from 1 to 1000, but got " + workers + ".");
        return new DeepTraining(method, objective, workers);
    }

    private DeepTraining changed(Consumer<DeepTraining> change) {
        DeepTraining copy = new DeepTraining(method, objective, workers);
        copy.settings.putAll(settings);
        copy.local = local;
        copy.freePace = freePace;
        copy.seed = seed;
        change.accept(copy);
        return copy;
    }

    public DeepTraining with(Setting setting, double value) {
        setting.check(value);
        return changed(copy -> copy.settings.put(setting, value));
    }

    /** Takes the place of plain momentum in DataParallel, and of Nesterov momentum in the others. LARS has a step of its own. */
    public DeepTraining withLocalOptimizer(LocalOptimizer optimizer) {
        Require.that(method != Method.LARS, "LARS has a step of its own, and takes no local optimizer.");
        return changed(copy -> copy.local = optimizer);
    }

    /** For LSGD and EASGD: workers take batches as fast as each can, and wait for each other only to test. Results then depend on timing. */
    public DeepTraining atFreePace() {
        Require.that(method.isLocal(), "Only LSGD and EASGD can go at a free pace.");
        return changed(copy -> copy.freePace = true);
    }

    /** Seeds the initial weights, the order of the examples, their augmentation, and dropout. */
    public DeepTraining withSeed(long seed) {
        return changed(copy -> copy.seed = seed);
    }

    /** What was set, or else the default. */
    public double get(Setting setting) {
        Double given = settings.get(setting);
        return given != null
                ? given
                : switch (setting) {
                    case BATCH_SIZE -> 128;
                    case LR -> method == Method.LARS ? 4 : method == Method.SGD ? 0.02 : 0.04;
                    case MOM -> 0.9;
                    case WEIGHT_DECAY -> 1e-4;
                    case G_COMM -> 4;
                    case L_COMM, AVG_SIZE -> Math.max(1, Math.floor(get(Setting.G_COMM) / 4));
                    case C1, P1, P2 -> 0.1;
                    case C2 -> method == Method.EASGD ? 0.43 : 0.1;
                    case NUM_GROUPS -> 1;
                    case EPOCHS -> 12;
                    case MINUTES, TEST_EVERY -> 0;
                };
    }

    int count(Setting setting) {
        return (int) get(setting);
    }

    /** In each, every worker learns one batch. The few examples that an epoch is short or long of even out over the next. */
    long stepsPerEpoch() {
        return Math.max(1, Math.round((double) objective.examples() / workers / get(Setting.BATCH_SIZE)));
    }

    long steps() {
        return stepsPerEpoch() * count(Setting.EPOCHS);
    }

    long stepsPerTest() {
        return Math.min(
                MOST_BATCHES_BETWEEN_TESTS / workers,
                count(Setting.TEST_EVERY) > 0 ? count(Setting.TEST_EVERY) : stepsPerEpoch());
    }

    LocalOptimizer localOptimizer() {
        double momentum = get(Setting.MOM);
        double decay = get(Setting.WEIGHT_DECAY);
        if (local != null) {
            return local;
        }
        return method == Method.LARS
                ? new LarsStep(momentum, decay, steps())
                : method == Method.DATA_PARALLEL
                        ? LocalOptimizer.momentum(momentum, decay)
                        : LocalOptimizer.nesterov(momentum, decay);
    }

    /** {@link TrainedNet} reads the model that it saves. */
    public KVPlan<Void> plan() {
        Require.that(
                workers % count(Setting.NUM_GROUPS) == 0,
                workers + " workers do not make " + count(Setting.NUM_GROUPS) + " equal groups.");
        DeepTables tables = new DeepTables(this);
        return KVPlan.<Void>of(
                        store -> new TrainingLoop(this, tables, store).run(),
                        tables.all().toArray(ParameterTable[]::new))
                .withConsistency(freePace ? Consistency.async() : Consistency.synchronous())
                .withJournalLimit(1 << 30);
    }
}
