package dev.flinkps.ml.stage;

import dev.flinkps.ml.learn.ModelKind;
import java.io.IOException;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;

/** What {@link SoftmaxRegression} fits. */
public final class SoftmaxRegressionModel extends SparseModel<SoftmaxRegressionModel>
        implements ClassParams<SoftmaxRegressionModel> {
    private static final long serialVersionUID = 1L;

    public SoftmaxRegressionModel() {
        super(ModelKind.SOFTMAX);
    }

    public static SoftmaxRegressionModel load(StreamTableEnvironment tables, String path) throws IOException {
        return load(new SoftmaxRegressionModel(), tables, path);
    }
}
