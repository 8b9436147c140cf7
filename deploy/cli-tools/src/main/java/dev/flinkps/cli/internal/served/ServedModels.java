package dev.flinkps.cli.internal.served;

import static java.util.Objects.requireNonNull;

import dev.flinkps.data.BadInputException;
import dev.flinkps.flink.LiveModel;
import dev.flinkps.ml.internal.given.Require;
import dev.flinkps.ml.internal.items.CatalogueSource;
import dev.flinkps.ml.internal.retrieve.Catalogue;
import dev.flinkps.ml.internal.retrieve.TowerInputs;
import dev.flinkps.ml.internal.table.RowCells;
import dev.flinkps.ml.internal.text.BadLine;
import java.io.IOException;
import java.time.Duration;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The models of one server, and the catalogue that they share. */
public final class ServedModels implements AutoCloseable {
    public static final int MOST_MODELS = 16;
    private static final long PAUSE_MILLIS = 1000;

    /**
     * What a server has beside its models.
     *
     * @param items opens the catalogue, given the name of a model's column of items
     * @param interactions the files that say who has had which item, or null for those of training
     * @param splitBy the column by which challengers get their users
     */
    public record Settings(
            @Nullable Function<String, CatalogueSource> items,
            @Nullable String interactions,
            List<Challenger> challengers,
            String splitBy) {
        public static final Settings NONE = new Settings(null, null, List.of(), "");
    }

    private final Map<String, NamedModel> models = new LinkedHashMap<>();
    private final Map<String, Retrieval> retrievals = new ConcurrentHashMap<>();
    private final Settings settings;
    private final @Nullable Catalogue catalogue;
    private final Problems problems;
    private final Thread follower = new Thread(this::followCatalogue, "flink-ps catalogue");
    private @Nullable CatalogueSource source;

    /**
     * The models stay the caller's to close.
     *
     * @throws BadInputException if a model cannot score, or the catalogue cannot be read
     */
    public ServedModels(Map<String, LiveModel> byName, Settings settings, Problems problems)
            throws IOException, InterruptedException {
        this.settings = settings;
        this.problems = problems;
        byName.forEach((name, live) -> models.put(name, new NamedModel(name, live)));
        for (Challenger challenger : settings.challengers) {
            Stream.of(challenger.champion(), challenger.name())
                    .forEach(name -> Require.that(
                            models.containsKey(name),
                            "--challenger names " + name + ", but the models are " + models.keySet() + "."));
            Require.that(
                    Stream.of(challenger.champion(), challenger.name())
                                    .flatMap(name -> named(name).flatMap(NamedModel::current).stream())
                                    .map(state -> state.sides().isPresent())
                                    .distinct()
                                    .count()
                            < 2,
                    "--challenger names " + challenger.champion() + " and " + challenger.name()
                            + ", but only one of them can retrieve items.");
        }
        Require.that(
                settings.challengers.stream()
                                .map(Challenger::champion)
                                .distinct()
                                .count()
                        == settings.challengers.size(),
                "A model may have only one --challenger.");
        catalogue = settings.items == null ? null : new Catalogue();
        if (catalogue != null) {
            Require.that(
                    models.values().stream()
                            .map(NamedModel::current)
                            .anyMatch(state ->
                                    state.isEmpty() || state.get().sides().isPresent()),
                    "--items needs a model that recommends, which is mf or two-tower.");
            updateCatalogue(catalogue);
            follower.setDaemon(true);
            follower.start();
        }
    }

    /** A single model, under its usual name. */
    public static ServedModels of(LiveModel model, Settings settings) throws IOException, InterruptedException {
        return new ServedModels(Map.of("model", model), settings, new Problems(warning -> {}));
    }

    /** Its column of ids may be named after a model's, so it waits for the first that recommends. */
    private boolean updateCatalogue(Catalogue items) throws IOException, InterruptedException {
        for (NamedModel model : models.values()) {
            TowerInputs sides = model.current().flatMap(ModelState::sides).orElse(null);
            if (sides != null) {
                source = source == null ? requireNonNull(settings.items).apply(sides.itemColumn()) : source;
                var unused = retrievalOf(model);
            }
        }
        if (source != null) {
            source.update(items);
        }
        return source != null;
    }

    private void followCatalogue() {
        try {
            while (true) {
                try {
                    if (updateCatalogue(requireNonNull(catalogue))) {
                        continue;
                    }
                } catch (IOException | RuntimeException | OutOfMemoryError e) {
                    if (!Thread.currentThread().isInterrupted()) {
                        problems.report("The catalogue stays as it was. " + Problems.reasonOf(e));
                    }
                }
                Thread.sleep(PAUSE_MILLIS);
            }
        } catch (InterruptedException e) {
            Optional.ofNullable(source).ifPresent(CatalogueSource::close);
        }
    }

    public Collection<NamedModel> all() {
        return models.values();
    }

    public Optional<NamedModel> named(String name) {
        return Optional.ofNullable(models.get(name));
    }

    public Optional<Catalogue> catalogue() {
        return Optional.ofNullable(catalogue);
    }

    public Problems problems() {
        return problems;
    }

    /** Without a catalogue, the first request starts it, since a model may only ever be asked for predictions. */
    Retrieval retrievalOf(NamedModel model) {
        return retrievals.computeIfAbsent(
                model.name(), name -> new Retrieval(model, catalogue, settings.interactions, problems));
    }

    /** Throws {@link NotReady} unless the model can answer all that it is there for. */
    public ModelState ready(NamedModel model) {
        ModelState state = model.ready();
        if (catalogue != null && state.sides().isPresent()) {
            var unused = retrievalOf(model).await(Duration.ZERO);
        }
        return state;
    }

    /** The model that answers in this one's place for some users, if there is one. */
    public Optional<NamedModel> challengerOf(NamedModel champion) {
        return ruleFor(champion).flatMap(rule -> named(rule.name()));
    }

    private Optional<Challenger> ruleFor(NamedModel champion) {
        return settings.challengers.stream()
                .filter(rule -> rule.champion().equals(champion.name()))
                .findAny();
    }

    public String splitBy() {
        return settings.splitBy;
    }

    /** Whether a record with these cells goes to the model's challenger. */
    public boolean isChallenged(NamedModel champion, List<RowCells> parts) {
        return ruleFor(champion).filter(rule -> rule.gets(userIn(parts))).isPresent();
    }

    private String userIn(List<RowCells> parts) {
        return parts.stream()
                .filter(part -> part.names().contains(settings.splitBy))
                .findAny()
                .orElseThrow(() -> new BadInputException("It lacks the column " + BadLine.quoted(settings.splitBy)
                        + ", by which a challenger gets its users. Send null for a user who is not known."))
                .text(settings.splitBy);
    }

    @Override
    public void close() {
        follower.interrupt();
        retrievals.values().forEach(Retrieval::close);
    }
}
