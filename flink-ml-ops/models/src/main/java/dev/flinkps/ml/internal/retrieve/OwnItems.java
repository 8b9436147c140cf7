package dev.flinkps.ml.internal.retrieve;

import dev.flinkps.ml.internal.table.RowCells;
import dev.flinkps.publish.LookupTable;
import it.unimi.dsi.fastutil.longs.Long2ObjectMap;
import it.unimi.dsi.fastutil.longs.Long2ObjectMaps;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;

/** The items that a model has met: those in the table beside it, and any that interactions have named. */
public final class OwnItems {
    private final Function<TowerInputs, Optional<LookupTable>> tables;
    private volatile Long2ObjectMap<NamedItem> inInteractions = Long2ObjectMaps.emptyMap();
    private @Nullable Long2ObjectMap<NamedItem> interactionsListed;
    private @Nullable LookupTable listed;
    private long changesListed;

    /** @param tables finds the table beside a model */
    public OwnItems(Function<TowerInputs, Optional<LookupTable>> tables) {
        this.tables = tables;
    }

    /** Takes these, by their keys, in place of those that it had from interactions. */
    public void setFromInteractions(Long2ObjectMap<NamedItem> items) {
        inInteractions = items;
    }

    /** Finds an item by its key. */
    LongFunction<Optional<NamedItem>> of(TowerInputs model) {
        Optional<LookupTable> table = tables.apply(model);
        return key -> table.flatMap(present -> NamedItem.in(present, key))
                .or(() -> Optional.ofNullable(inInteractions.get(key)));
    }

    boolean isInInteractions(long key) {
        return inInteractions.containsKey(key);
    }

    /** Whether the table has been read once, if there is one. */
    boolean areKnown(TowerInputs model) {
        return tables.apply(model).stream().allMatch(table -> table.time().isPresent());
    }

    /** Makes them the catalogue's items, unless they are the same as at the last call. */
    @SuppressWarnings("ReferenceEquality") // A table is opened once.
    void listIn(Catalogue catalogue, TowerInputs model) {
        LookupTable table = tables.apply(model).orElse(null);
        if (catalogue.isWhole()
                && table == listed
                && inInteractions == interactionsListed
                && (table == null || table.changes() == changesListed)) {
            return;
        }
        listed = table;
        interactionsListed = inInteractions;
        changesListed = table == null ? 0 : table.changes();
        Set<String> names = new HashSet<>();
        if (table != null) {
            NamedItem.forEachIn(table, item -> names.add(item.name()));
        }
        inInteractions.values().stream()
                .filter(item -> table == null || table.row(item.key()) == null)
                .forEach(item -> names.add(item.name()));
        names.forEach(name -> catalogue.put(name, RowCells.NONE));
        catalogue.retain(names);
        catalogue.complete();
    }
}
