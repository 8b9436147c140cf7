package dev.flinkps.ml.stage;

import java.io.IOException;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;

/** Biased matrix factorization of ratings. */
public final class MatrixFactorization extends SparseEstimator<MatrixFactorization, MatrixFactorizationModel>
        implements RatingParams<MatrixFactorization> {
    private static final long serialVersionUID = 1L;

    public MatrixFactorization() {
        super(MatrixFactorizationModel::new);
    }

    public static MatrixFactorization load(StreamTableEnvironment tables, String path) throws IOException {
        return loadParams(new MatrixFactorization(), path);
    }
}
