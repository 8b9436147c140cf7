package dev.flinkps.cli.internal.served;

import static dev.flinkps.ml.settings.InputSettings.DATA;
import static dev.flinkps.ml.spec.ColumnSettings.SCHEMA;
import static java.util.Objects.requireNonNull;

import dev.flinkps.cli.internal.score.Interactions;
import dev.flinkps.ml.internal.formulas.KnownUsers;
import dev.flinkps.ml.internal.given.Require;
import dev.flinkps.ml.internal.retrieve.Catalogue;
import dev.flinkps.ml.internal.retrieve.NamedItem;
import dev.flinkps.ml.internal.retrieve.OwnItems;
import dev.flinkps.ml.internal.retrieve.Retriever;
import dev.flinkps.ml.internal.retrieve.TowerInputs;
import it.unimi.dsi.fastutil.longs.Long2ObjectMap;
import it.unimi.dsi.fastutil.longs.Long2ObjectOpenHashMap;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** What a served model needs to recommend: an index of the items, and from any files of interactions who has had which. */
final class Retrieval implements AutoCloseable {
    private static final long PAUSE_MILLIS = 500;

    /** Reading the files again is followed by a pause so many times as long. */
    private static final int PAUSE_FOR_READING = 10;

    /** One state of the model, with its items and its users. */
    record Ready(Retriever.View view, KnownUsers users) {}

    /** What the files have shown. It suits all states of a model that have the same {@link #sourceOf}. */
    private record Read(Map<String, String> source, String stamp, KnownUsers users) {}

    private final NamedModel model;
    private final @Nullable String given;
    private final Problems problems;
    private final OwnItems own;
    private final Retriever retriever;
    private final Thread reader = new Thread(this::readFiles, "flink-ps interactions");
    private volatile @Nullable Read read;
    private volatile @Nullable TowerInputs suited;
    private volatile @Nullable String failure;

    Retrieval(NamedModel model, @Nullable Catalogue catalogue, @Nullable String given, Problems problems) {
        this.model = model;
        this.given = given;
        this.problems = problems;
        own = new OwnItems(
                sides -> NamedItem.tableOf(sides.spec(), sides.towers().model()).map(model.live::lookups));
        retriever = new Retriever(this::newestSuited, catalogue, own, problems::report);
        reader.setDaemon(true);
        reader.start();
    }

    private static Map<String, String> sourceOf(TowerInputs sides) {
        return sides.spec().only(List.of(DATA, SCHEMA, NamedItem.ITEMS_ID)).texts();
    }

    /** Another run's model must wait until its files have been read. */
    @SuppressWarnings("ReferenceEquality") // A state stays the same object.
    private Optional<TowerInputs> newestSuited() {
        Read known = read;
        ModelState state = model.current().orElse(null);
        TowerInputs newest = state == null ? null : state.sides().orElse(null);
        if (known != null
                && newest != null
                && newest != suited
                && known.source.equals(sourceOf(newest))
                && requireNonNull(state).features().stream()
                        .allMatch(features -> features.time().isPresent())) {
            suited = newest;
        }
        return Optional.ofNullable(suited);
    }

    private void readFiles() {
        try {
            for (TowerInputs last = null; ; ) {
                long start = System.nanoTime();
                TowerInputs sides = model.current().flatMap(ModelState::sides).orElse(null);
                try {
                    if (sides != null && !sides.equals(last)) {
                        readFor(sides);
                        last = sides;
                        failure = null;
                    }
                } catch (IOException | RuntimeException | OutOfMemoryError e) {
                    failure = "The interactions cannot be read. " + Problems.reasonOf(e) + " Name others with --data.";
                    problems.report(failure);
                }
                Thread.sleep(
                        PAUSE_MILLIS + PAUSE_FOR_READING * TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - start));
            }
        } catch (InterruptedException e) {
            // It has been closed.
        }
    }

    private void readFor(TowerInputs sides) throws IOException {
        Optional<Interactions> files = given != null
                ? Optional.of(Interactions.of(given, sides.spec()))
                : Interactions.ofTraining(sides.spec());
        String stamp = files.isPresent() ? files.get().stamp() : "";
        Read before = read;
        if (before != null
                && before.source.equals(sourceOf(sides))
                && (before.stamp.equals(stamp) || files.isEmpty())) {
            return;
        }
        KnownUsers users = new KnownUsers(
                sides.towers().formula(), key -> true, sides.scorer().format().derivedFields());
        Long2ObjectMap<NamedItem> items = new Long2ObjectOpenHashMap<>();
        if (files.isPresent()) {
            NamedItem.Finder finder = new NamedItem.Finder(sides.scorer().format());
            files.get().forEach(example -> {
                users.add(example);
                Optional.ofNullable(finder.itemIn(example)).ifPresent(item -> items.putIfAbsent(item.key(), item));
            });
        } else {
            Require.that(
                    sides.spec().has(NamedItem.ITEMS_ID) || !retriever.listsOwnItems(),
                    "The model does not know its items' names, and its training files are not here.");
            problems.tell(model.name() + ": " + Interactions.UNKNOWN);
        }
        own.setFromInteractions(items);
        read = new Read(sourceOf(sides), stamp, users);
    }

    /** @throws NotReady if it is not by then */
    Ready await(Duration longest) {
        for (long start = System.nanoTime(); ; LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(10))) {
            Optional<Retriever.View> view = retriever.view();
            if (view.isPresent()) {
                return new Ready(view.get(), requireNonNull(read).users);
            }
            if (failure != null || System.nanoTime() - start >= longest.toNanos()) {
                throw new NotReady(Objects.requireNonNullElse(
                        failure, "The items are missing, or are still being read. Try again."));
            }
        }
    }

    Catalogue catalogue() {
        return retriever.catalogue();
    }

    @Override
    public void close() {
        reader.interrupt();
        retriever.close();
    }
}
