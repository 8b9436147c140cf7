package dev.flinkps.ml.stage;

import org.apache.flink.ml.param.Param;
import org.apache.flink.ml.param.ParamValidators;
import org.apache.flink.ml.param.StringParam;

/** The parameters of a model of feature vectors. */
public interface FeatureParams<T> extends PredictionParams<T> {
    Param<String> FEATURES_COL = new StringParam(
            "featuresCol", "The column of dense or sparse vectors.", "features", ParamValidators.notNull());

    default String getFeaturesCol() {
        return get(FEATURES_COL);
    }

    default T setFeaturesCol(String value) {
        return set(FEATURES_COL, value);
    }
}
