package dev.flinkps.ml.internal.retrieve;

import static java.util.Objects.requireNonNull;

import dev.flinkps.data.BadInputException;
import dev.flinkps.ml.data.SparseExample;
import dev.flinkps.ml.internal.cells.FlatRow;
import dev.flinkps.ml.internal.formulas.Towers;
import dev.flinkps.ml.internal.table.RowCells;
import dev.flinkps.ml.internal.text.BadLine;
import dev.flinkps.ml.internal.vectors.VectorIndex;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.IdentityHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.LongFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Keeps the vectors of a catalogue's items in step with it and with a model. Use it from one thread at a time. */
final class ItemIndex {
    /** So many items are read from the model at a time. */
    private static final int BATCH = 512;

    private static final int SAMPLED = 256;

    private final Catalogue catalogue;
    private final Queue<Catalogue.Item> changes;
    private final OwnItems own;
    private final boolean offersUnknown;
    private final Consumer<String> problems;
    private IdentityHashMap<Catalogue.Item, Candidate> candidates = new IdentityHashMap<>();
    private VectorIndex<Candidate> vectors = new VectorIndex<>(1);
    private @Nullable TowerInputs model;

    /** @param offersUnknown whether an item is offered even if the model knows nothing of it */
    ItemIndex(Catalogue catalogue, OwnItems own, boolean offersUnknown, Consumer<String> problems) {
        this.catalogue = catalogue;
        this.own = own;
        this.offersUnknown = offersUnknown;
        this.problems = problems;
        changes = catalogue.follow();
    }

    VectorIndex<Candidate> vectors() {
        return vectors;
    }

    /** Takes in what has changed in the catalogue. */
    void applyChanges() {
        while (model != null && !changes.isEmpty()) {
            Set<Catalogue.Item> batch = new LinkedHashSet<>();
            for (Catalogue.Item item; batch.size() < BATCH && (item = changes.poll()) != null; ) {
                batch.add(item);
            }
            refresh(batch, model, true);
        }
    }

    /**
     * Gives all items their vectors in another state of the model. A large index changes in place, unless most vectors are new.
     * Otherwise {@link #vectors} is another object afterwards, and the old one stays as it was.
     */
    void follow(TowerInputs next, Runnable meanwhile) {
        TowerInputs before = model;
        boolean readsAlike = before != null
                && before.towers().width() == next.towers().width()
                && before.scorer()
                        .format()
                        .settings()
                        .equals(next.scorer().format().settings());
        boolean inPlace = readsAlike && vectors.isGrouped() && !hasMovedFar(next);
        if (!inPlace) {
            vectors = new VectorIndex<>(next.towers().width());
            candidates.values().forEach(candidate -> candidate.isIndexed = false);
            candidates = readsAlike ? candidates : new IdentityHashMap<>();
        }
        model = next;
        if (before == null) {
            applyChanges();
            return;
        }
        List<Catalogue.Item> items = new ArrayList<>();
        // In the order of the index, its memory is read as a stream.
        vectors.forEach(candidate -> items.add(candidate.item));
        catalogue.all().stream()
                .filter(item -> !inPlace
                        || !Optional.ofNullable(candidates.get(item))
                                .filter(known -> known.isIndexed)
                                .isPresent())
                .forEach(items::add);
        boolean rereads = next.itemsHaveLiveFeatures()
                || (!next.towers().areFactors()
                        && next.scorer().format().itemFields().size() > 1);
        for (int from = 0; from < items.size(); from += BATCH) {
            refresh(items.subList(from, Math.min(items.size(), from + BATCH)), next, rereads);
            meanwhile.run();
        }
        vectors.recentre();
    }

    private boolean hasMovedFar(TowerInputs next) {
        List<Candidate> sample = candidates.values().stream()
                .filter(candidate -> candidate.isIndexed)
                .limit(SAMPLED)
                .toList();
        float[][] moved =
                next.towers().vectorsOf(sample.stream().map(Candidate::example).toList(), Towers.ITEM);
        return 2
                        * IntStream.range(0, moved.length)
                                .filter(at -> vectors.isFar(vectors.distanceOf(sample.get(at), moved[at])))
                                .count()
                > moved.length;
    }

    private void refresh(Collection<Catalogue.Item> items, TowerInputs current, boolean rereads) {
        LongFunction<Optional<NamedItem>> met = own.of(current);
        List<Candidate> batch = new ArrayList<>();
        for (Catalogue.Item item : items) {
            Candidate known = candidates.get(item);
            RowCells cells = item.cells();
            Candidate candidate =
                    cells == null ? null : known != null && !rereads ? known : read(item, cells, known, current, met);
            if (candidate != null) {
                batch.add(candidate);
            } else if (known != null) {
                withdraw(requireNonNull(candidates.remove(item)));
            }
        }
        float[][] fresh = current.towers()
                .vectorsOf(batch.stream().map(Candidate::example).toList(), Towers.ITEM);
        for (int at = 0; at < fresh.length; at++) {
            Candidate candidate = batch.get(at);
            candidate.popularity = current.towers().popularityOf(candidate.key);
            if (!offersUnknown && Towers.isZero(fresh[at]) && !own.isInInteractions(candidate.key)) {
                withdraw(candidate);
            } else if (candidate.isIndexed) {
                vectors.change(candidate, fresh[at]);
            } else {
                vectors.add(candidate, fresh[at]);
                candidate.isIndexed = true;
            }
        }
    }

    private void withdraw(Candidate candidate) {
        if (candidate.isIndexed) {
            vectors.remove(candidate);
            candidate.isIndexed = false;
        }
    }

    /** A column that the catalogue lacks is as training has seen it. Null for an item that the model cannot read. */
    private @Nullable Candidate read(
            Catalogue.Item item,
            RowCells cells,
            @Nullable Candidate known,
            TowerInputs current,
            LongFunction<Optional<NamedItem>> met) {
        try {
            SparseExample example = current.itemOf(item.name(), cells);
            long key = current.towers()
                    .keyOf(example, Towers.ITEM)
                    .orElseThrow(() -> new BadInputException("Its id stands for a missing value."));
            FlatRow features = met.apply(key)
                    .map(named -> named.addTo(example))
                    .orElse(example)
                    .flat();
            Candidate candidate = known != null ? known : new Candidate(item, key, features);
            if (!Arrays.equals(features.keys(), candidate.features.keys())
                    || !Arrays.equals(features.values(), candidate.features.values())) {
                candidate.features = features;
            }
            candidates.put(item, candidate);
            return candidate;
        } catch (BadInputException e) {
            problems.accept("The item " + BadLine.quoted(item.name()) + " is left out. " + e.getMessage());
            return null;
        }
    }
}
