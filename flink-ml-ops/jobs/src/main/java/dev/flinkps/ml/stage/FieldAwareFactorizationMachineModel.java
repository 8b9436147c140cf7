package dev.flinkps.ml.stage;

import dev.flinkps.ml.learn.ModelKind;
import java.io.IOException;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;

/** What {@link FieldAwareFactorizationMachine} fits. */
public final class FieldAwareFactorizationMachineModel extends SparseModel<FieldAwareFactorizationMachineModel>
        implements FieldParams<FieldAwareFactorizationMachineModel> {
    private static final long serialVersionUID = 1L;

    public FieldAwareFactorizationMachineModel() {
        super(ModelKind.FFM);
    }

    public static FieldAwareFactorizationMachineModel load(StreamTableEnvironment tables, String path)
            throws IOException {
        return load(new FieldAwareFactorizationMachineModel(), tables, path);
    }
}
