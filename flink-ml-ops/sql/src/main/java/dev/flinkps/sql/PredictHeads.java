package dev.flinkps.sql;

import dev.flinkps.data.BadInputException;
import dev.flinkps.sql.internal.ScalarScoring;
import dev.flinkps.sql.internal.SharedModel;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.Map;
import org.apache.flink.table.annotation.DataTypeHint;
import org.apache.flink.table.annotation.InputGroup;
import org.apache.flink.table.functions.ScalarFunction;
import org.jspecify.annotations.Nullable;

/**
 * As {@link Predict}, for a model with named heads. It gives a map from each name to its score, and for a class its number.
 */
public final class PredictHeads extends ScalarFunction {
    private static final long serialVersionUID = 1L;

    private transient @Nullable ScalarScoring scoring;

    public PredictHeads() {}

    /** After the model's folder comes either one string with a whole record, or each column's name and then its value. */
    public @DataTypeHint("MAP<STRING, DOUBLE>") @Nullable Map<String, Double> eval(
            @Nullable String path, @DataTypeHint(inputGroup = InputGroup.ANY) @Nullable Object... arguments)
            throws IOException {
        scoring = scoring == null ? new ScalarScoring() : scoring;
        return scoring.apply(path, arguments, (scorer, record) -> {
            if (scorer.predictor().heads().isEmpty()) {
                throw new BadInputException(
                        "The model's only head has no name. Score it with dev.flinkps.sql.Predict.");
            }
            Map<String, Double> scores = new LinkedHashMap<>();
            scorer.scoreHeads(record).forEach((head, score) -> scores.put(head, SharedModel.widened(score)));
            return scores;
        });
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
