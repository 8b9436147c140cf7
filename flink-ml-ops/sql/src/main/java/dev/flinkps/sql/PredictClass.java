package dev.flinkps.sql;

import dev.flinkps.sql.internal.ScalarScoring;
import dev.flinkps.sql.internal.SharedModel;
import java.io.IOException;
import org.apache.flink.table.annotation.DataTypeHint;
import org.apache.flink.table.annotation.InputGroup;
import org.apache.flink.table.functions.ScalarFunction;
import org.jspecify.annotations.Nullable;

/**
 * As {@link Predict}, with the name of the class that softmax predicts.
 */
public final class PredictClass extends ScalarFunction {
    private static final long serialVersionUID = 1L;

    private transient @Nullable ScalarScoring scoring;

    public PredictClass() {}

    /** After the model's folder comes either one string with a whole record, or each column's name and then its value. */
    public @Nullable String eval(
            @Nullable String path, @DataTypeHint(inputGroup = InputGroup.ANY) @Nullable Object... arguments)
            throws IOException {
        scoring = scoring == null ? new ScalarScoring() : scoring;
        return scoring.apply(
                path,
                arguments,
                (scorer, record) -> SharedModel.textOf(ScalarScoring.scoreOf(scorer, record), scorer.predictor()));
    }

    @Override
    public boolean isDeterministic() {
        return false;
    }

    @Override
    public void close() {
        if (scoring != null) {
            scoring.close();
        }
    }
}
