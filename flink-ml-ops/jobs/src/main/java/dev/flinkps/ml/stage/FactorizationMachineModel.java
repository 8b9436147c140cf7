package dev.flinkps.ml.stage;

import dev.flinkps.ml.learn.ModelKind;
import java.io.IOException;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;

/** What {@link FactorizationMachine} fits. */
public final class FactorizationMachineModel extends SparseModel<FactorizationMachineModel>
        implements ProbabilityParams<FactorizationMachineModel>,
                RankParams<FactorizationMachineModel>,
                RegressionParams<FactorizationMachineModel> {
    private static final long serialVersionUID = 1L;

    public FactorizationMachineModel() {
        super(ModelKind.FM);
    }

    public static FactorizationMachineModel load(StreamTableEnvironment tables, String path) throws IOException {
        return load(new FactorizationMachineModel(), tables, path);
    }
}
