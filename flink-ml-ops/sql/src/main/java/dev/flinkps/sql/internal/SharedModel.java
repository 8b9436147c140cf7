package dev.flinkps.sql.internal;

import static java.util.Objects.requireNonNull;

import dev.flinkps.data.BadInputException;
import dev.flinkps.flink.LiveModel;
import dev.flinkps.ml.data.RecordFormat;
import dev.flinkps.ml.internal.given.Require;
import dev.flinkps.ml.internal.retrieve.NamedItem;
import dev.flinkps.ml.internal.retrieve.OwnItems;
import dev.flinkps.ml.internal.retrieve.Retriever;
import dev.flinkps.ml.internal.retrieve.TowerInputs;
import dev.flinkps.ml.learn.Predictor;
import dev.flinkps.ml.score.Features;
import dev.flinkps.ml.score.RecordScorer;
import dev.flinkps.ml.spec.Spec;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One function's use of a model. All that use the same path in a process share one copy, which follows new versions. */
public final class SharedModel implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(SharedModel.class);
    private static final Map<String, LiveModel> OPEN = new HashMap<>();
    private static final Map<String, Integer> USERS = new HashMap<>();
    private static final Map<String, Retriever> RETRIEVERS = new HashMap<>();

    private final String path;
    private final LiveModel model;
    private LiveModel.@Nullable Snapshot scored;
    private @Nullable RecordScorer scorer;
    private List<String> checked = List.of();
    private final Supplier<Optional<TowerInputs>> sides;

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
        sides = new NewestSides(model);
    }

    LiveModel.Snapshot current() {
        return model.current().orElseThrow();
    }

    private static Optional<Features> featuresOf(LiveModel model, LiveModel.Snapshot state) {
        return Features.tableOf(Spec.ofModel(state.properties()), state.values())
                .map(model::lookups)
                .map(Features::in);
    }

    /** Gives the same object for as long as the model is the same. */
    private static final class NewestSides implements Supplier<Optional<TowerInputs>> {
        private final LiveModel model;
        private @Nullable TowerInputs sides;

        NewestSides(LiveModel model) {
            this.model = model;
        }

        @Override
        @SuppressWarnings("ReferenceEquality") // A state keeps its values.
        public synchronized Optional<TowerInputs> get() {
            LiveModel.Snapshot newest = model.current().orElseThrow();
            if (sides == null || sides.towers().model() != newest.values()) {
                sides = new TowerInputs(
                        newest.version(),
                        Spec.ofModel(newest.properties()),
                        newest.values(),
                        featuresOf(model, newest));
            }
            return Optional.of(sides);
        }
    }

    /** The newest version of a model that recommends. */
    public TowerInputs sides() {
        return sides.get().orElseThrow();
    }

    /** Searches the items that the model has met. */
    Retriever retriever() {
        Require.that(
                sides().spec().has(NamedItem.ITEMS_ID),
                "The model in " + path
                        + " does not know its items' names. Warm-start it with train, on data that has them all.");
        Retriever shared;
        synchronized (OPEN) {
            shared = RETRIEVERS.computeIfAbsent(
                    path,
                    unused -> new Retriever(
                            new NewestSides(model),
                            null,
                            new OwnItems(newest -> NamedItem.tableOf(
                                            newest.spec(), newest.towers().model())
                                    .map(model::lookups)),
                            LOG::warn));
        }
        if (shared.view().isEmpty()) {
            shared.catchUp();
        }
        Require.that(shared.view().isPresent(), "The names of the items are missing from " + path + ".");
        return shared;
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
            scorer = featuresOf(model, newest).map(plain::with).orElse(plain);
            scored = newest;
            checked = List.of();
        }
        if (!columns.equals(checked)) {
            requireKnown(columns, scorer);
            if (!columns.isEmpty()) {
                scorer.format().requireUsualColumnsAmong(columns);
            }
            checked = columns;
        }
        return scorer;
    }

    void requireKnown(List<String> columns, RecordScorer of) {
        if (columns.isEmpty()) {
            return;
        }
        if (!of.format().isTable() && !of.predictor().kind().takesRatings()) {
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
                Optional.ofNullable(RETRIEVERS.remove(path)).ifPresent(Retriever::close);
                model.close();
            }
        }
    }
}
