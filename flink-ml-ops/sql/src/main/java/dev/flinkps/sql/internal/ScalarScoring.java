package dev.flinkps.sql.internal;

import dev.flinkps.data.BadInputException;
import dev.flinkps.ml.data.RecordFormat;
import dev.flinkps.ml.internal.formulas.Towers;
import dev.flinkps.ml.internal.retrieve.TowerInputs;
import dev.flinkps.ml.internal.table.RowCells;
import dev.flinkps.ml.score.RecordScorer;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.apache.flink.runtime.execution.SuppressRestartsException;
import org.jspecify.annotations.Nullable;

/** What the scalar functions share: their arguments, and the models that those name. */
public final class ScalarScoring implements AutoCloseable {
    private static final int MOST_MODELS = 16;

    private final Map<String, SharedModel> models = new HashMap<>();

    /** Takes either one string with a whole record, or each column's name and then its value. Null for a null record. */
    public <T> @Nullable T apply(
            @Nullable String path, @Nullable Object[] arguments, BiFunction<RecordScorer, String, T> result)
            throws IOException {
        return applyTo(path, arguments, (model, names, record) -> {
            RecordScorer scorer = model.scorerFor(names);
            return result.apply(scorer, record.apply(scorer.format()));
        });
    }

    /** Likewise for a user, of whom one string may also be the id. */
    public float @Nullable [] userVector(@Nullable String path, @Nullable Object[] arguments) throws IOException {
        return applyTo(path, arguments, (model, names, record) -> {
            TowerInputs sides = model.sides();
            model.requireKnown(names, sides.scorer());
            String user = record.apply(sides.scorer().format());
            return sides.towers()
                    .vectorOf(
                            sides.userOf(List.of(
                                    user.startsWith("{")
                                            ? sides.scorer().cellsOf(user)
                                            : RowCells.of(sides.userColumn(), user))),
                            Towers.USER);
        });
    }

    private interface Call<T> {
        /** There are no names for a whole record. */
        T result(SharedModel model, List<String> names, Function<RecordFormat, String> record);
    }

    private <T> @Nullable T applyTo(@Nullable String path, @Nullable Object[] arguments, Call<T> call)
            throws IOException {
        try {
            boolean whole = arguments.length == 1;
            List<String> names = new ArrayList<>();
            for (int at = 0; at < arguments.length; at += 2) {
                if (arguments[at] instanceof String name && (whole || at + 1 < arguments.length)) {
                    names.add(name);
                } else if (whole && arguments[0] == null) {
                    return null;
                }
            }
            if (path == null || names.isEmpty() || names.size() != (arguments.length + 1) / 2) {
                throw new BadInputException(
                        "Give the model's path, and then either one string with a record, or each column's name and value.");
            }
            return call.result(
                    modelAt(path),
                    whole ? List.of() : names,
                    format -> whole ? names.get(0) : JsonCells.recordOf(format, names, i -> arguments[2 * i + 1]));
        } catch (BadInputException e) {
            // A restart would only meet the same row again.
            throw new SuppressRestartsException(e);
        }
    }

    /** For a function that gives a single score. */
    public static float scoreOf(RecordScorer scorer, String record) {
        if (scorer.predictor().hasSeveralHeads()) {
            throw new BadInputException("The model has the heads "
                    + scorer.predictor().heads() + ". Score it with dev.flinkps.sql.PredictHeads, or with ML_PREDICT.");
        }
        return scorer.score(record);
    }

    private SharedModel modelAt(String path) throws IOException {
        SharedModel model = models.get(path);
        if (model == null) {
            if (models.size() == MOST_MODELS) {
                throw new BadInputException("One function may use up to " + MOST_MODELS + " models.");
            }
            model = new SharedModel(path);
            models.put(path, model);
        }
        return model;
    }

    @Override
    public void close() {
        models.values().forEach(SharedModel::close);
        models.clear();
    }
}
