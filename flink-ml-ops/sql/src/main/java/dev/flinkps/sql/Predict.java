package dev.flinkps.sql;

import dev.flinkps.sql.internal.ScalarScoring;
import dev.flinkps.sql.internal.SharedModel;
import java.io.IOException;
import org.apache.flink.table.annotation.DataTypeHint;
import org.apache.flink.table.annotation.InputGroup;
import org.apache.flink.table.functions.ScalarFunction;
import org.jspecify.annotations.Nullable;

/**
 * The score of {@code flink-ps predict}, as a function of any Flink's SQL. It follows new versions. For softmax it is the class's number.
 *
 * <pre>{@code
 * CREATE TEMPORARY FUNCTION ps_predict AS 'dev.flinkps.sql.Predict';
 * SELECT ps_predict('/models/clicks', 'city', city, 'age', age) FROM visits;
 * }</pre>
 */
public final class Predict extends ScalarFunction {
    private static final long serialVersionUID = 1L;

    private transient @Nullable ScalarScoring scoring;

    public Predict() {}

    /** After the model's folder comes either one string with a whole record, or each column's name and then its value. */
    public @Nullable Double eval(
            @Nullable String path, @DataTypeHint(inputGroup = InputGroup.ANY) @Nullable Object... arguments)
            throws IOException {
        scoring = scoring == null ? new ScalarScoring() : scoring;
        return scoring.apply(
                path, arguments, (scorer, record) -> SharedModel.widened(ScalarScoring.scoreOf(scorer, record)));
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
