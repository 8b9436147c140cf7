package dev.flinkps.cli.internal.served;

import dev.flinkps.data.BadInputException;
import dev.flinkps.ml.data.Ratings;
import dev.flinkps.ml.data.SparseExample;
import dev.flinkps.ml.internal.formulas.KnownUsers;
import dev.flinkps.ml.internal.formulas.Towers;
import dev.flinkps.ml.internal.given.Require;
import dev.flinkps.ml.internal.retrieve.Candidate;
import dev.flinkps.ml.internal.retrieve.Catalogue;
import dev.flinkps.ml.internal.retrieve.TowerInputs;
import dev.flinkps.ml.internal.table.Column;
import dev.flinkps.ml.internal.table.RowCells;
import dev.flinkps.ml.internal.text.BadLine;
import dev.flinkps.ml.internal.vectors.Best;
import it.unimi.dsi.fastutil.longs.LongOpenHashSet;
import it.unimi.dsi.fastutil.longs.LongSet;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Answers the users of one request for recommendations. Each model that takes part does so in one state. */
public final class Recommendation {
    private static final Duration LONGEST_WAIT = Duration.ofSeconds(30);
    private static final Set<String> WISHES = Set.of("top", "filter", "exclude", "explore", "candidates", "heads");

    /** A user's list, and who has made it. */
    public record Result(List<Pick> picks, String model, String version, Optional<ModelState> ranker) {}

    /** One model's part in the request. */
    private record Finder(
            ModelState state, Retrieval.Ready ready, Catalogue items, LongSet excluded, Predicate<RowCells> filter) {
        TowerInputs sides() {
            return ready.view().model();
        }
    }

    private final ServedModels models;
    private final NamedModel asked;
    private final Wishes wishes;
    private final BiConsumer<ModelState, SparseExample> counted;
    private final SplittableRandom random;
    private final Map<NamedModel, Finder> finders = new HashMap<>();
    private final Map<NamedModel, Ranker> rankers = new HashMap<>();
    private final @Nullable NamedModel ranking;
    private final boolean isPinned;
    private final RowCells context;

    /**
     * @param isPinned whether the model must answer itself, and not its challenger
     * @param context a JSON object with the columns that all users share, or null
     * @param counted hears each example before a model works on it
     */
    public Recommendation(
            ServedModels models,
            NamedModel asked,
            boolean isPinned,
            Wishes wishes,
            @Nullable String context,
            BiConsumer<ModelState, SparseExample> counted) {
        this.models = models;
        this.asked = asked;
        this.isPinned = isPinned;
        this.wishes = wishes;
        this.counted = counted;
        random = new SplittableRandom(wishes.seed().orElseGet(ThreadLocalRandom.current()::nextLong));
        ranking = wishes.ranker()
                .map(name -> models.named(name)
                        .orElseThrow(() -> new BadInputException("\"rank\" names the model " + BadLine.quoted(name)
                                + ", but the server has "
                                + models.all().stream().map(NamedModel::name).toList() + ".")))
                .orElse(null);
        var unused = finderOf(asked);
        this.context = context == null ? RowCells.NONE : cellsOf(context);
    }

    /** The version in which the model that was asked takes part. */
    public String version() {
        return finderOf(asked).sides().version();
    }

    private Finder finderOf(NamedModel model) {
        return finders.computeIfAbsent(model, unused -> {
            ModelState state = model.ready();
            Require.that(
                    state.sides().isPresent(),
                    "Only mf and two-tower models recommend, and model " + model.name() + " is neither.");
            Retrieval retrieval = models.retrievalOf(model);
            Retrieval.Ready ready = retrieval.await(LONGEST_WAIT);
            LongSet excluded = new LongOpenHashSet();
            wishes.exclude()
                    .forEach(name -> ready.view().model().keyOfItem(name).ifPresent(excluded::add));
            Catalogue items = retrieval.catalogue();
            Function<String, Optional<Column>> columns = name -> state.column(name)
                    .filter(column -> column.kind().isFeature())
                    .or(() -> rankerOf(ranking).flatMap(ranker -> ranker.model.column(name)));
            // An empty catalogue has no columns to check a filter against.
            boolean isEmpty = models.catalogue().isPresent() && items.size() == 0;
            return new Finder(
                    state,
                    ready,
                    items,
                    excluded,
                    isEmpty ? any -> false : wishes.filter().apply(items.columns(), columns));
        });
    }

    private Optional<Ranker> rankerOf(@Nullable NamedModel model) {
        return Optional.ofNullable(model)
                .map(present -> rankers.computeIfAbsent(
                        present, unused -> new Ranker(present.ready(), wishes.heads(), models.problems())));
    }

    /** The ranker has the most to say about nested columns. */
    private RowCells cellsOf(String object) {
        return rankerOf(ranking)
                .map(ranker -> ranker.model)
                .orElse(finderOf(asked).state)
                .scorer()
                .cellsOf(object);
    }

    private NamedModel answering(NamedModel model, List<RowCells> parts) {
        return !(isPinned && model.equals(asked)) && models.isChallenged(model, parts)
                ? models.challengerOf(model).orElseThrow()
                : model;
    }

    /** The user is an id, or a JSON object of columns. */
    public Result forUser(String user) {
        List<RowCells> parts = List.of(
                context,
                user.startsWith("{")
                        ? cellsOf(user)
                        : RowCells.of(finderOf(asked).sides().userColumn(), user));
        parts.forEach(this::requireNoWishIn);
        NamedModel model = answering(asked, parts);
        Finder finder = finderOf(model);
        Ranker ranker =
                rankerOf(ranking == null ? null : answering(ranking, parts)).orElse(null);
        SparseExample example = finder.sides().userOf(partsFor(finder.state, parts));
        counted.accept(finder.state, example);
        KnownUsers.User known = finder.ready.users().find(example);
        LongSet leftOut = new LongOpenHashSet(finder.excluded);
        leftOut.addAll(known.items());
        List<Best.Hit<Candidate>> found = finder.ready
                .view()
                .best(
                        finder.sides().towers().vectorOf(known.example(), Towers.USER),
                        wishes.candidates(),
                        leftOut,
                        finder.filter);
        List<Pick> ordered = ranker == null
                ? picksOf(found, example, finder.sides())
                : ranker.rank(
                        partsFor(ranker.model, parts),
                        found.stream().map(Best.Hit::item).toList(),
                        finder.sides().itemColumn(),
                        finder.items.columns(),
                        each -> counted.accept(ranker.model, each));
        return new Result(
                Pick.explored(ordered, wishes.top(), wishes.explore(), random),
                model.name(),
                finder.sides().version(),
                Optional.ofNullable(ranker).map(used -> used.model));
    }

    /** As an unknown column, it would count for nothing. */
    private void requireNoWishIn(RowCells user) {
        for (String name : user.names()) {
            String key = name.indexOf('.') < 0 ? name : name.substring(0, name.indexOf('.'));
            Require.that(
                    !WISHES.contains(key)
                            || models.all().stream()
                                    .flatMap(model -> model.current().stream())
                                    .anyMatch(model -> model.knows(name)),
                    BadLine.quoted(key) + " belongs beside \"instances\", and holds for all of them.");
        }
    }

    /** Leaves out the columns that are meant for another model. One that no model knows stays, so that a misspelling is refused. */
    private List<RowCells> partsFor(ModelState model, List<RowCells> parts) {
        Predicate<String> isForOthers = column -> column.equals(models.splitBy())
                || models.all().stream()
                        .flatMap(other -> other.current().stream())
                        .anyMatch(other -> other.knows(column));
        return parts.stream()
                .map(part -> part.only(column -> model.knows(column) || !isForOthers.test(column)))
                .toList();
    }

    /** A factorization's score is the rating that it predicts. */
    private static List<Pick> picksOf(List<Best.Hit<Candidate>> found, SparseExample user, TowerInputs sides) {
        float[] ratings = sides.towers().areFactors()
                ? sides.scorer()
                        .predictor()
                        .scoreAll(
                                found.stream()
                                        .map(hit -> Ratings.of(
                                                Ratings.itemOf(user),
                                                Ratings.nameIn(
                                                        sides.scorer().format(),
                                                        hit.item().name()),
                                                Float.NaN))
                                        .toList(),
                                sides.scorer().values())
                : null;
        return IntStream.range(0, found.size())
                .mapToObj(at -> new Pick(
                        found.get(at).item().name(),
                        ratings == null ? found.get(at).score() : ratings[at],
                        1))
                .toList();
    }
}
