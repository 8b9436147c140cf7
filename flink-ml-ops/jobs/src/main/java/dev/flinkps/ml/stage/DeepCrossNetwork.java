package dev.flinkps.ml.stage;

import java.io.IOException;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;

/** DCN-V2: cross layers beside a perceptron. */
public final class DeepCrossNetwork extends SparseEstimator<DeepCrossNetwork, DeepCrossNetworkModel>
        implements CrossParams<DeepCrossNetwork> {
    private static final long serialVersionUID = 1L;

    public DeepCrossNetwork() {
        super(DeepCrossNetworkModel::new);
    }

    public static DeepCrossNetwork load(StreamTableEnvironment tables, String path) throws IOException {
        return loadParams(new DeepCrossNetwork(), path);
    }
}
