package dev.flinkps.ml.stage;

import java.io.IOException;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;

/** Passive-aggressive classification, for labels 1 and 0 or -1. The learning rate is its C, and the optimizer does not apply. */
public final class PassiveAggressiveClassifier
        extends SparseEstimator<PassiveAggressiveClassifier, PassiveAggressiveClassifierModel>
        implements FeatureParams<PassiveAggressiveClassifier> {
    private static final long serialVersionUID = 1L;

    public PassiveAggressiveClassifier() {
        super(PassiveAggressiveClassifierModel::new);
    }

    public static PassiveAggressiveClassifier load(StreamTableEnvironment tables, String path) throws IOException {
        return loadParams(new PassiveAggressiveClassifier(), path);
    }
}
