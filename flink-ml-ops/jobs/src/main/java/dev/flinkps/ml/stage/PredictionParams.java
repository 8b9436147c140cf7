package dev.flinkps.ml.stage;

import org.apache.flink.ml.param.Param;
import org.apache.flink.ml.param.ParamValidators;
import org.apache.flink.ml.param.StringParam;
import org.apache.flink.ml.param.WithParams;

/** Where a model puts its prediction. */
public interface PredictionParams<T> extends WithParams<T> {
    Param<String> PREDICTION_COL = new StringParam(
            "predictionCol", "The column for the predicted class or value.", "prediction", ParamValidators.notNull());

    default String getPredictionCol() {
        return get(PREDICTION_COL);
    }

    default T setPredictionCol(String value) {
        return set(PREDICTION_COL, value);
    }
}
