package dev.flinkps.ml.stage;

import org.apache.flink.ml.param.IntParam;
import org.apache.flink.ml.param.Param;
import org.apache.flink.ml.param.ParamValidators;
import org.apache.flink.ml.param.StringArrayParam;
import org.apache.flink.ml.param.StringParam;

/** The parameters of {@link FeatureHasher}. */
public interface HashingParams<T> extends CategoryParams<T> {
    Param<String[]> INPUT_COLS = new StringArrayParam(
            "inputCols", "The columns to make features of.", new String[0], ParamValidators.notNull());

    Param<String> OUTPUT_COL =
            new StringParam("outputCol", "The column for the sparse vectors.", "features", ParamValidators.notNull());
    Param<Integer> NUM_FEATURES = new IntParam(
            "numFeatures",
            "The size of the vectors. Only the entries that occur take memory.",
            1 << 30,
            ParamValidators.gt(0));

    default String[] getInputCols() {
        return get(INPUT_COLS);
    }

    default T setInputCols(String... value) {
        return set(INPUT_COLS, value);
    }

    default String getOutputCol() {
        return get(OUTPUT_COL);
    }

    default T setOutputCol(String value) {
        return set(OUTPUT_COL, value);
    }

    default int getNumFeatures() {
        return get(NUM_FEATURES);
    }

    default T setNumFeatures(int value) {
        return set(NUM_FEATURES, value);
    }
}
