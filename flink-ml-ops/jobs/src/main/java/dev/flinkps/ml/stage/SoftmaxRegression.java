package dev.flinkps.ml.stage;

import java.io.IOException;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;

/** Softmax regression, for labels from 0 up to {@link #setNumClasses}. */
public final class SoftmaxRegression extends SparseEstimator<SoftmaxRegression, SoftmaxRegressionModel>
        implements ClassParams<SoftmaxRegression> {
    private static final long serialVersionUID = 1L;

    public SoftmaxRegression() {
        super(SoftmaxRegressionModel::new);
    }

    public static SoftmaxRegression load(StreamTableEnvironment tables, String path) throws IOException {
        return loadParams(new SoftmaxRegression(), path);
    }
}
