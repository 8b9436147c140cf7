package dev.flinkps.ml.stage;

import org.apache.flink.ml.param.Param;
import org.apache.flink.ml.param.ParamValidators;
import org.apache.flink.ml.param.StringParam;

/** The parameters of a model that gives probabilities. */
public interface ProbabilityParams<T> extends FeatureParams<T> {
    Param<String> RAW_PREDICTION_COL = new StringParam(
            "rawPredictionCol",
            "The column for the vector of the probabilities of the classes.",
            "rawPrediction",
            ParamValidators.notNull());

    default String getRawPredictionCol() {
        return get(RAW_PREDICTION_COL);
    }

    default T setRawPredictionCol(String value) {
        return set(RAW_PREDICTION_COL, value);
    }
}
