package dev.flinkps.ml.stage;

import org.apache.flink.ml.param.Param;
import org.apache.flink.ml.param.ParamValidators;
import org.apache.flink.ml.param.StringArrayParam;
import org.apache.flink.ml.param.WithParams;

/** The parameters of a model that reads plain columns. */
public interface CategoryParams<T> extends WithParams<T> {
    Param<String[]> CATEGORICAL_COLS = new StringArrayParam(
            "categoricalCols", "Those columns whose numbers are names.", new String[0], ParamValidators.notNull());

    default String[] getCategoricalCols() {
        return get(CATEGORICAL_COLS);
    }

    default T setCategoricalCols(String... value) {
        return set(CATEGORICAL_COLS, value);
    }
}
