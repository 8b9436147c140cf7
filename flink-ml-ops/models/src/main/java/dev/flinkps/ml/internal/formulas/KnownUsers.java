package dev.flinkps.ml.internal.formulas;

import dev.flinkps.ml.data.SparseExample;
import it.unimi.dsi.fastutil.longs.Long2ObjectLinkedOpenHashMap;
import it.unimi.dsi.fastutil.longs.Long2ObjectMap;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import it.unimi.dsi.fastutil.longs.LongList;
import java.util.List;
import java.util.OptionalLong;
import java.util.function.IntPredicate;
import java.util.function.LongPredicate;

/** What interactions have shown of some users. It takes the features of a user's side, and eight bytes for each interaction. */
public final class KnownUsers {
    /** A user, and the keys of the items that they have had. */
    public record User(SparseExample example, LongList items) {}

    private final Towers towers;
    private final LongPredicate remembers;
    private final IntPredicate isComputed;
    private final Long2ObjectMap<User> byKey = new Long2ObjectLinkedOpenHashMap<>();

    /**
     * @param remembers by their keys, the users who will be asked for
     * @param isComputed whether a field is a feature from events
     */
    public KnownUsers(Formula formula, LongPredicate remembers, IntPredicate isComputed) {
        towers = new Towers(formula, (table, key, column) -> 0);
        this.remembers = remembers;
        this.isComputed = isComputed;
    }

    /** Whether the example's user has had its item. For two towers, a label of 0 or less says that they have not. */
    public boolean isInteraction(SparseExample example) {
        return towers.areFactors()
                || (!(example.label() <= 0)
                        && towers.keyOf(example, Towers.ITEM).isPresent());
    }

    /** A user is as their first example shows them, or with a history as their last has left them. */
    public void add(SparseExample interaction) {
        OptionalLong key = towers.keyOf(interaction, Towers.USER);
        if (towers.usersAreHistories() || key.isEmpty() || !remembers.test(key.getAsLong())) {
            return;
        }
        boolean had = isInteraction(interaction);
        User user = byKey.get(key.getAsLong());
        if (user == null || (towers.formula() instanceof TowerFormula formula && formula.hasHistory())) {
            user = new User(
                    had ? towers.userAfter(interaction, isComputed) : towers.sideOf(interaction, Towers.USER),
                    user == null ? new LongArrayList(1) : user.items);
            byKey.put(key.getAsLong(), user);
        }
        if (had) {
            user.items.add(towers.keyOf(interaction, Towers.ITEM).orElseThrow());
        }
    }

    public boolean has(SparseExample example) {
        return towers.keyOf(example, Towers.USER).stream().anyMatch(byKey::containsKey);
    }

    /** The example's user, with the columns that it lacks from what is known of them. The items of their history count as had. */
    public User find(SparseExample example) {
        OptionalLong key = towers.keyOf(example, Towers.USER);
        User known = key.isEmpty() ? null : byKey.get(key.getAsLong());
        SparseExample whole = known == null || towers.areFactors()
                ? example
                : Towers.exampleOf(example.flat().over(known.example.flat())).withId(known.example.id());
        LongList had = known == null ? new LongArrayList() : new LongArrayList(known.items);
        towers.historyIn(whole).forEach(had::add);
        return new User(whole, had);
    }

    /** In the order in which they were added. */
    public List<User> all() {
        return byKey.values().stream().map(known -> find(known.example)).toList();
    }
}
