package dev.flinkps.ml.stage;

import dev.flinkps.ml.learn.ModelKind;
import java.io.IOException;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;

/** What {@link LogisticRegression} fits. */
public final class LogisticRegressionModel extends SparseModel<LogisticRegressionModel>
        implements ProbabilityParams<LogisticRegressionModel> {
    private static final long serialVersionUID = 1L;

    public LogisticRegressionModel() {
        super(ModelKind.LOGISTIC);
    }

    public static LogisticRegressionModel load(StreamTableEnvironment tables, String path) throws IOException {
        return load(new LogisticRegressionModel(), tables, path);
    }
}
