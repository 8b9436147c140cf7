package dev.flinkps.cli.internal.score;

import it.unimi.dsi.fastutil.ints.Int2ObjectOpenHashMap;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.objects.Object2IntLinkedOpenHashMap;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;

/** Which value of a column each example has. */
final class Groups {
    private final Object2IntLinkedOpenHashMap<String> numbers = new Object2IntLinkedOpenHashMap<>();
    private final IntArrayList ofExample = new IntArrayList();

    void add(String value) {
        ofExample.add(numbers.computeIfAbsent(value, unused -> numbers.size()));
    }

    int size() {
        return numbers.size();
    }

    /** Whether no example had a value, as when there is no such column. */
    boolean areAllMissing() {
        return numbers.keySet().equals(Set.of(""));
    }

    /** The examples of each value, still in their order. The most frequent value comes first. */
    Map<String, int[]> split(int[] rows) {
        IntArrayList[] parts = new IntArrayList[numbers.size()];
        Arrays.setAll(parts, unused -> new IntArrayList(1));
        Arrays.stream(rows).forEach(row -> parts[ofExample.getInt(row)].add(row));
        Map<String, int[]> split = new LinkedHashMap<>();
        numbers.keySet().stream()
                .sorted(Comparator.comparingInt(value -> -parts[numbers.getInt(value)].size()))
                .forEach(value -> split.put(value, parts[numbers.getInt(value)].toIntArray()));
        return split;
    }

    /** The examples of each value but the missing one, in no order. It takes time only for the values that these examples have. */
    Collection<IntArrayList> partsOf(int[] rows) {
        Int2ObjectOpenHashMap<IntArrayList> parts = new Int2ObjectOpenHashMap<>();
        Arrays.stream(rows)
                .forEach(row -> parts.computeIfAbsent(ofExample.getInt(row), unused -> new IntArrayList(1))
                        .add(row));
        parts.remove(numbers.getOrDefault("", -1));
        return parts.values();
    }
}
