package dev.flinkps.ml.stage;

import dev.flinkps.ml.learn.Learner;
import dev.flinkps.ml.learn.Optimizer;
import java.util.Arrays;
import java.util.Locale;
import org.apache.flink.ml.param.BooleanParam;
import org.apache.flink.ml.param.DoubleParam;
import org.apache.flink.ml.param.IntParam;
import org.apache.flink.ml.param.LongParam;
import org.apache.flink.ml.param.Param;
import org.apache.flink.ml.param.ParamValidators;
import org.apache.flink.ml.param.StringParam;
import org.apache.flink.ml.param.WithParams;
import org.jspecify.annotations.Nullable;

/** How an estimator trains. {@link Learner} explains the rate and the penalties. */
public interface TrainingParams<T> extends WithParams<T> {
    Param<String> LABEL_COL = new StringParam("labelCol", "The column of labels.", "label", ParamValidators.notNull());

    Param<String> WEIGHT_COL =
            new StringParam("weightCol", "The column that says how often each example counts.", null);

    Param<String> VALIDATION_COL = new StringParam(
            "validationCol",
            "Where this column is true or not 0, the example is scored in each epoch and not learned.",
            null);

    Param<Integer> MAX_ITER = new IntParam(
            "maxIter", "Passes over a bounded table, or 0 for what suits the model.", 0, ParamValidators.gtEq(0));

    Param<Integer> PATIENCE = new IntParam(
            "patience",
            "Stop when the validation loss has had no new low for this many epochs, or 0 for never.",
            0,
            ParamValidators.inRange(0, 99));

    Param<Boolean> KEEP_BEST = new BooleanParam(
            "keepBest",
            "With patience, whether the model is that of the epoch with the lowest validation loss, and not of the last.",
            false,
            ParamValidators.notNull());

    Param<Integer> GLOBAL_BATCH_SIZE = new IntParam(
            "globalBatchSize",
            "The examples in a round, over all workers, or 0 for what suits the model and the table.",
            0,
            ParamValidators.inRange(0, 1 << 20));

    Param<String> OPTIMIZER = new StringParam(
            "optimizer",
            "The name of the optimizer, or none for what suits the model.",
            null,
            value -> value == null
                    || Arrays.stream(Optimizer.values())
                            .anyMatch(optimizer ->
                                    optimizer.name().toLowerCase(Locale.ROOT).equals(value)));

    Param<Double> LEARNING_RATE = new DoubleParam(
            "learningRate",
            "The learning rate, or 0 for what suits the model, the optimizer and the table.",
            0.0,
            ParamValidators.gtEq(0));

    Param<Double> L1 = new DoubleParam("l1", "The L1 penalty.", 0.0, ParamValidators.gtEq(0));

    Param<Double> L2 = new DoubleParam(
            "l2", "The L2 penalty, or none for what suits the model.", null, value -> value == null || value >= 0);

    Param<Boolean> SHUFFLE =
            new BooleanParam("shuffle", "Whether each epoch has another order.", true, ParamValidators.notNull());

    Param<Long> SEED =
            new LongParam("seed", "Seeds the shuffling and the initial factors.", 0L, ParamValidators.notNull());

    Param<String> CONSISTENCY = new StringParam(
            "consistency",
            "bsp, ssp:K or async.",
            "bsp",
            value -> value != null && value.matches("bsp|async|ssp:[0-9]{1,6}"));

    Param<Integer> NUM_SERVERS = new IntParam(
            "numServers",
            "The subtasks that hold the model, or 0 for as many as there are workers.",
            0,
            ParamValidators.inRange(0, 128));

    Param<Integer> UPDATE_MILLIS = new IntParam(
            "updateMillis",
            "For an unbounded table, the time between versions of the model data.",
            1000,
            ParamValidators.gtEq(10));

    default String getLabelCol() {
        return get(LABEL_COL);
    }

    default T setLabelCol(String value) {
        return set(LABEL_COL, value);
    }

    default @Nullable String getWeightCol() {
        return get(WEIGHT_COL);
    }

    default T setWeightCol(String value) {
        return set(WEIGHT_COL, value);
    }

    default @Nullable String getValidationCol() {
        return get(VALIDATION_COL);
    }

    default T setValidationCol(String value) {
        return set(VALIDATION_COL, value);
    }

    default int getMaxIter() {
        return get(MAX_ITER);
    }

    default T setMaxIter(int value) {
        return set(MAX_ITER, value);
    }

    default int getPatience() {
        return get(PATIENCE);
    }

    default T setPatience(int value) {
        return set(PATIENCE, value);
    }

    default boolean getKeepBest() {
        return get(KEEP_BEST);
    }

    default T setKeepBest(boolean value) {
        return set(KEEP_BEST, value);
    }

    default int getGlobalBatchSize() {
        return get(GLOBAL_BATCH_SIZE);
    }

    default T setGlobalBatchSize(int value) {
        return set(GLOBAL_BATCH_SIZE, value);
    }

    default @Nullable String getOptimizer() {
        return get(OPTIMIZER);
    }

    default T setOptimizer(String value) {
        return set(OPTIMIZER, value);
    }

    default double getLearningRate() {
        return get(LEARNING_RATE);
    }

    default T setLearningRate(double value) {
        return set(LEARNING_RATE, value);
    }

    default double getL1() {
        return get(L1);
    }

    default T setL1(double value) {
        return set(L1, value);
    }

    default @Nullable Double getL2() {
        return get(L2);
    }

    default T setL2(double value) {
        return set(L2, value);
    }

    default boolean getShuffle() {
        return get(SHUFFLE);
    }

    default T setShuffle(boolean value) {
        return set(SHUFFLE, value);
    }

    default long getSeed() {
        return get(SEED);
    }

    default T setSeed(long value) {
        return set(SEED, value);
    }

    default String getConsistency() {
        return get(CONSISTENCY);
    }

    default T setConsistency(String value) {
        return set(CONSISTENCY, value);
    }

    default int getNumServers() {
        return get(NUM_SERVERS);
    }

    default T setNumServers(int value) {
        return set(NUM_SERVERS, value);
    }

    default int getUpdateMillis() {
        return get(UPDATE_MILLIS);
    }

    default T setUpdateMillis(int value) {
        return set(UPDATE_MILLIS, value);
    }
}
