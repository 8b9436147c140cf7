package dev.flinkps.ml.stage;

import dev.flinkps.ml.learn.ModelKind;
import java.io.IOException;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;

/** What {@link DeepCrossNetwork} fits. */
public final class DeepCrossNetworkModel extends SparseModel<DeepCrossNetworkModel>
        implements CrossParams<DeepCrossNetworkModel> {
    private static final long serialVersionUID = 1L;

    public DeepCrossNetworkModel() {
        super(ModelKind.DCN);
    }

    public static DeepCrossNetworkModel load(StreamTableEnvironment tables, String path) throws IOException {
        return load(new DeepCrossNetworkModel(), tables, path);
    }
}
