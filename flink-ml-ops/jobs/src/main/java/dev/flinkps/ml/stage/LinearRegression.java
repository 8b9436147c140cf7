package dev.flinkps.ml.stage;

import java.io.IOException;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;

/** Least-squares regression. */
public final class LinearRegression extends SparseEstimator<LinearRegression, LinearRegressionModel>
        implements FeatureParams<LinearRegression> {
    private static final long serialVersionUID = 1L;

    public LinearRegression() {
        super(LinearRegressionModel::new);
    }

    public static LinearRegression load(StreamTableEnvironment tables, String path) throws IOException {
        return loadParams(new LinearRegression(), path);
    }
}
