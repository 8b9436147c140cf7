package dev.flinkps.ml.stage;

import org.apache.flink.ml.param.BooleanParam;
import org.apache.flink.ml.param.Param;
import org.apache.flink.ml.param.ParamValidators;
import org.apache.flink.ml.param.WithParams;

/** The parameters of a model that learns clicks or numbers. */
public interface RegressionParams<T> extends WithParams<T> {
    Param<Boolean> REGRESSION = new BooleanParam(
            "regression", "Whether labels are numbers, and not 1 and 0.", false, ParamValidators.notNull());

    default boolean getRegression() {
        return get(REGRESSION);
    }

    default T setRegression(boolean value) {
        return set(REGRESSION, value);
    }
}
