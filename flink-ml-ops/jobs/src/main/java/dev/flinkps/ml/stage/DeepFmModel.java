package dev.flinkps.ml.stage;

import dev.flinkps.ml.learn.ModelKind;
import java.io.IOException;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;

/** What {@link DeepFm} fits. */
public final class DeepFmModel extends SparseModel<DeepFmModel> implements NetParams<DeepFmModel> {
    private static final long serialVersionUID = 1L;

    public DeepFmModel() {
        super(ModelKind.DEEPFM);
    }

    public static DeepFmModel load(StreamTableEnvironment tables, String path) throws IOException {
        return load(new DeepFmModel(), tables, path);
    }
}
