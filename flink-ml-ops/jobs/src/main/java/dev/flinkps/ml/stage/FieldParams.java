package dev.flinkps.ml.stage;

import org.apache.flink.ml.param.Param;
import org.apache.flink.ml.param.ParamValidators;
import org.apache.flink.ml.param.StringArrayParam;

/** The parameters of a model with an embedding for each field. */
public interface FieldParams<T> extends ProbabilityParams<T>, RankParams<T>, RegressionParams<T>, CategoryParams<T> {
    Param<String[]> INPUT_COLS = new StringArrayParam(
            "inputCols",
            "The columns that are its fields: names, numbers, arrays of names or vectors. Without any, featuresCol is the only field.",
            new String[0],
            ParamValidators.notNull());

    default String[] getInputCols() {
        return get(INPUT_COLS);
    }

    default T setInputCols(String... value) {
        return set(INPUT_COLS, value);
    }
}
