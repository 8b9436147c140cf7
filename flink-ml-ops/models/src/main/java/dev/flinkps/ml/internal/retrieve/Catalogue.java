package dev.flinkps.ml.internal.retrieve;

import dev.flinkps.data.BadInputException;
import dev.flinkps.ml.internal.given.Require;
import dev.flinkps.ml.internal.table.RowCells;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.jspecify.annotations.Nullable;

/** The items that may be recommended, by their names. One thread changes it while any number read it. */
public final class Catalogue {
    public static final int MOST_COLUMNS = 1000;
    private static final int MOST_NAME_CHARS = 10_000;

    /** What the heap needs for an item and for a cell, apart from their texts and the item's vector. */
    private static final int ITEM_BYTES = 280;

    private static final int CELL_BYTES = 16;

    /** Equal cells share one text, until there are so many. */
    private static final int MOST_SHARED = 100_000;

    /** It stays the same object while its cells change. */
    public static final class Item {
        private final String name;
        private volatile @Nullable RowCells cells;

        private Item(String name) {
            this.name = name;
        }

        public String name() {
            return name;
        }

        /** Null once it has been deleted. */
        public @Nullable RowCells cells() {
            return cells;
        }
    }

    private final Map<String, Item> items = new HashMap<>();
    private final List<Queue<Item>> followers = new ArrayList<>();
    private final Map<Object, Object> shared = new HashMap<>();
    private final Set<String> columns = ConcurrentHashMap.newKeySet();
    private final long mostBytes = Runtime.getRuntime().maxMemory() / 2;
    private long bytes;
    private volatile boolean isWhole;
    private volatile int size;

    /**
     * Adds an item, or changes it.
     *
     * @throws BadInputException if that would go past a limit
     */
    public synchronized void put(String name, RowCells cells) {
        Item item = items.get(name);
        RowCells old = item == null ? null : item.cells;
        if (cells.equals(old)) {
            return;
        }
        Require.that(
                name.length() <= MOST_NAME_CHARS,
                "An item's id is longer than the limit of " + MOST_NAME_CHARS + " characters.");
        Require.that(
                columns.containsAll(cells.names())
                        || columns.size()
                                        + cells.names().stream()
                                                .filter(column -> !columns.contains(column))
                                                .count()
                                <= MOST_COLUMNS,
                "The catalogue has more than the limit of " + MOST_COLUMNS + " columns.");
        long more = bytesOf(name, cells) - bytesOf(name, old);
        requireRoomFor(bytes + more, items.size());
        bytes += more;
        columns.addAll(cells.names());
        item = item == null ? new Item(name) : item;
        items.put(name, item);
        set(item, compacted(cells));
    }

    /** The same cells, which share their names and their frequent texts with those of other items. */
    public synchronized RowCells compacted(RowCells cells) {
        return cells.names().isEmpty()
                ? RowCells.NONE
                : new RowCells(
                        sharing(cells.names()),
                        List.of(cells.texts().stream().map(this::sharing).toArray(String[]::new)),
                        sharing(cells.marks()));
    }

    /** Refuses so many items, which take so many {@linkplain #bytesOf bytes}, if they are past the limit. */
    public void requireRoomFor(long needed, int count) {
        if (needed > mostBytes) {
            throw new BadInputException("The catalogue takes more than the limit of half the heap, after " + count
                    + " items. Drop columns, or raise -Xmx in FLINK_PS_JAVA_OPTS.");
        }
    }

    public static long bytesOf(String name, @Nullable RowCells cells) {
        return cells == null
                ? 0
                : ITEM_BYTES
                        + name.length()
                        + cells.texts().stream()
                                .mapToLong(text -> CELL_BYTES + text.length())
                                .sum();
    }

    @SuppressWarnings("unchecked") // Each key is its own value.
    private <T> T sharing(T value) {
        if (shared.size() == MOST_SHARED) {
            shared.clear();
        }
        return (T) shared.computeIfAbsent(value, same -> same);
    }

    private void set(Item item, @Nullable RowCells cells) {
        item.cells = cells;
        size = items.size();
        followers.forEach(changes -> changes.add(item));
    }

    public synchronized void remove(String name) {
        Item item = items.remove(name);
        if (item != null) {
            bytes -= bytesOf(name, item.cells);
            set(item, null);
        }
    }

    public synchronized void retain(Set<String> names) {
        items.keySet().stream().filter(name -> !names.contains(name)).toList().forEach(this::remove);
    }

    /** Says that all items have been put once. */
    public void complete() {
        isWhole = true;
    }

    public boolean isWhole() {
        return isWhole;
    }

    /** Those that any item has had. */
    public Set<String> columns() {
        return Collections.unmodifiableSet(columns);
    }

    public int size() {
        return size;
    }

    /** Has each item now, and gets each one again when it changes or is deleted. */
    synchronized Queue<Item> follow() {
        Queue<Item> changes = new ConcurrentLinkedQueue<>(items.values());
        followers.add(changes);
        return changes;
    }

    synchronized List<Item> all() {
        return List.copyOf(items.values());
    }
}
