package dev.flinkps.ml.stage;

import dev.flinkps.ml.learn.ModelKind;
import java.io.IOException;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;

/** What {@link LinearRegression} fits. */
public final class LinearRegressionModel extends SparseModel<LinearRegressionModel>
        implements FeatureParams<LinearRegressionModel> {
    private static final long serialVersionUID = 1L;

    public LinearRegressionModel() {
        super(ModelKind.LINEAR);
    }

    public static LinearRegressionModel load(StreamTableEnvironment tables, String path) throws IOException {
        return load(new LinearRegressionModel(), tables, path);
    }
}
