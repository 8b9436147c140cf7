package dev.flinkps.ml.stage;

import dev.flinkps.ml.learn.ModelKind;
import java.io.IOException;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;

/** What {@link MatrixFactorization} fits. */
public final class MatrixFactorizationModel extends SparseModel<MatrixFactorizationModel>
        implements RatingParams<MatrixFactorizationModel> {
    private static final long serialVersionUID = 1L;

    public MatrixFactorizationModel() {
        super(ModelKind.MF);
    }

    public static MatrixFactorizationModel load(StreamTableEnvironment tables, String path) throws IOException {
        return load(new MatrixFactorizationModel(), tables, path);
    }
}
