package dev.flinkps.ml.stage;

import java.io.IOException;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;

/** A field-aware factorization machine. */
public final class FieldAwareFactorizationMachine
        extends SparseEstimator<FieldAwareFactorizationMachine, FieldAwareFactorizationMachineModel>
        implements FieldParams<FieldAwareFactorizationMachine> {
    private static final long serialVersionUID = 1L;

    public FieldAwareFactorizationMachine() {
        super(FieldAwareFactorizationMachineModel::new);
    }

    public static FieldAwareFactorizationMachine load(StreamTableEnvironment tables, String path) throws IOException {
        return loadParams(new FieldAwareFactorizationMachine(), path);
    }
}
