package dev.flinkps.ml.stage;

import dev.flinkps.ml.learn.ModelKind;
import java.io.IOException;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;

/** What {@link PassiveAggressiveClassifier} fits. */
public final class PassiveAggressiveClassifierModel extends SparseModel<PassiveAggressiveClassifierModel>
        implements FeatureParams<PassiveAggressiveClassifierModel> {
    private static final long serialVersionUID = 1L;

    public PassiveAggressiveClassifierModel() {
        super(ModelKind.PA);
    }

    public static PassiveAggressiveClassifierModel load(StreamTableEnvironment tables, String path) throws IOException {
        return load(new PassiveAggressiveClassifierModel(), tables, path);
    }
}
