package dev.flinkps.sql;

import dev.flinkps.sql.internal.ScalarScoring;
import java.io.IOException;
import org.apache.flink.table.annotation.DataTypeHint;
import org.apache.flink.table.annotation.InputGroup;
import org.apache.flink.table.functions.ScalarFunction;
import org.jspecify.annotations.Nullable;

/**
 * A user's vector in an mf or two-tower model, to search its items with. It follows new versions.
 *
 * <pre>{@code
 * CREATE TEMPORARY FUNCTION ps_user AS 'dev.flinkps.sql.UserVector';
 * SELECT ps_user('/models/towers', user_id) FROM visits;
 * }</pre>
 */
public final class UserVector extends ScalarFunction {
    private static final long serialVersionUID = 1L;

    private transient @Nullable ScalarScoring scoring;

    public UserVector() {}

    /** After the model's folder comes either one string with the user's id, or each column's name and then its value. */
    public @DataTypeHint(value = "ARRAY<FLOAT>", bridgedTo = float[].class) float @Nullable [] eval(
            @Nullable String path, @DataTypeHint(inputGroup = InputGroup.ANY) @Nullable Object... arguments)
            throws IOException {
        scoring = scoring == null ? new ScalarScoring() : scoring;
        return scoring.userVector(path, arguments);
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
