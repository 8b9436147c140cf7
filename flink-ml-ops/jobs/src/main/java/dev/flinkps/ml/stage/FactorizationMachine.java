package dev.flinkps.ml.stage;

import java.io.IOException;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;

/** A factorization machine, for labels 1 and 0 or -1, or with {@code regression} for numbers. */
public final class FactorizationMachine extends SparseEstimator<FactorizationMachine, FactorizationMachineModel>
        implements ProbabilityParams<FactorizationMachine>,
                RankParams<FactorizationMachine>,
                RegressionParams<FactorizationMachine> {
    private static final long serialVersionUID = 1L;

    public FactorizationMachine() {
        super(FactorizationMachineModel::new);
    }

    public static FactorizationMachine load(StreamTableEnvironment tables, String path) throws IOException {
        return loadParams(new FactorizationMachine(), path);
    }
}
