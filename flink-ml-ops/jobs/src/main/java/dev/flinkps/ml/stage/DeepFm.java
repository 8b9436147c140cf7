package dev.flinkps.ml.stage;

import java.io.IOException;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;

/** DeepFM: a factorization machine and a perceptron over the same embeddings. */
public final class DeepFm extends SparseEstimator<DeepFm, DeepFmModel> implements NetParams<DeepFm> {
    private static final long serialVersionUID = 1L;

    public DeepFm() {
        super(DeepFmModel::new);
    }

    public static DeepFm load(StreamTableEnvironment tables, String path) throws IOException {
        return loadParams(new DeepFm(), path);
    }
}
