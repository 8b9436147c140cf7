package dev.flinkps.sql.internal;

import static java.util.Objects.requireNonNull;

import dev.flinkps.data.BadInputException;
import dev.flinkps.flink.LiveModel;
import dev.flinkps.ml.data.RecordFormat;
import dev.flinkps.ml.learn.Predictor;
import dev.flinkps.ml.score.Features;
import dev.flinkps.ml.score.RecordScorer;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One function's use of a model. All that use the same path in a process share one copy, which follows new versions. */
public final class SharedModel implements AutoCloseable {
    private static final Map<String, LiveModel> OPEN = new HashMap<>();
    private static final Map<String, Integer> USERS = new HashMap<>();

    private final String path;
    private final LiveModel model;
    private LiveModel.@Nullable Snapshot scored;
    private @Nullable RecordScorer scorer;
    private List<String> checked = List.of();

    /** @throws BadInputException if there is no model yet */
    public SharedModel(String path) throws IOException {
        this.path = path;
        synchronized (OPEN) {
            LiveModel shared = OPEN.get(path);
            model = shared == null ? LiveModel.at(path) : shared;
            if (model.current().isEmpty()) {
                model.close();
                throw new BadInputException(path + " holds neither a model nor a version that has passed its gate.");
            }
            OPEN.put(path, model);
            USERS.merge(path, 1, Integer::sum);
        }
    }

    LiveModel.Snapshot current() {
        return model.current().orElseThrow();
    }

    /** The version that gave the last score. */
    String version() {
        return requireNonNull(scored).version();
    }

    /** For the newest version. A column that the model does not have would count for nothing, and so is refused. */
    @SuppressWarnings("ReferenceEquality") // A snapshot stays the same object.
    public RecordScorer scorerFor(List<String> columns) {
        LiveModel.Snapshot newest = current();
        if (scorer == null || scored != newest) {
            RecordScorer plain = RecordScorer.of(newest.properties(), newest.values());
            scorer = Features.tableOf(plain.format().spec(), newest.values())
                    .map(model::lookups)
                    .map(Features::in)
                    .map(plain::with)
                    .orElse(plain);
            scored = newest;
            checked = List.of();
        }
        if (!columns.equals(checked)) {
            check(columns, scorer);
            checked = columns;
        }
        return scorer;
    }

    private void check(List<String> columns, RecordScorer of) {
        if (!columns.isEmpty()
                && !of.format().isTable()
                && !of.predictor().kind().takesRatings()) {
            throw new BadInputException(
                    "The model in " + path + " has no columns. Give it one string with a whole record.");
        }
        List<String> known =
                of.format().fields().stream().map(RecordFormat.Field::name).toList();
        for (String column : columns) {
            String name = column.strip().toLowerCase(Locale.ROOT);
            if (!of.columns().isEmpty()
                    && known.stream().noneMatch(own -> own.equals(name) || own.startsWith(name + "."))) {
                throw new BadInputException(
                        "The model in " + path + " has no column \"" + column + "\", only " + of.columns() + ".");
            }
        }
        if (!columns.isEmpty()) {
            of.format().requireUsualColumnsAmong(columns);
        }
    }

    /** With the digits that {@code predict} prints. */
    public static double widened(float score) {
        return Double.parseDouble(Float.toString(score));
    }

    /** A class's name, or else the score as text. */
    public static String textOf(float score, Predictor head) {
        return head.kind().hasHingeLoss()
                ? String.valueOf((int) score)
                : head.classes().isEmpty()
                        ? Float.toString(score)
                        : head.classes().get((int) score);
    }

    @Override
    public void close() {
        synchronized (OPEN) {
            if (USERS.merge(path, -1, Integer::sum) == 0) {
                USERS.remove(path);
                OPEN.remove(path);
                model.close();
            }
        }
    }
}
