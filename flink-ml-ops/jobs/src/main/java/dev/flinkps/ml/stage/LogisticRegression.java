package dev.flinkps.ml.stage;

import java.io.IOException;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;

/** Logistic regression, for labels 1 and 0 or -1. */
public final class LogisticRegression extends SparseEstimator<LogisticRegression, LogisticRegressionModel>
        implements ProbabilityParams<LogisticRegression> {
    private static final long serialVersionUID = 1L;

    public LogisticRegression() {
        super(LogisticRegressionModel::new);
    }

    public static LogisticRegression load(StreamTableEnvironment tables, String path) throws IOException {
        return loadParams(new LogisticRegression(), path);
    }
}
