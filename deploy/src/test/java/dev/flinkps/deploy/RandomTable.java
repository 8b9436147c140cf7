package dev.flinkps.deploy;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.flink.types.Row;

/** A table of random types and values, with nulls at every level. A struct is a map, and a list is a list. */
final class RandomTable {
    static final int ROWS = 60;

    private final Random random;
    private final List<Map<String, Object>> rows;

    RandomTable(int seed) {
        random = new Random(0x9e3779b97f4a7c15L * (seed + 1));
        Map<String, Supplier<Object>> columns = new LinkedHashMap<>();
        columns.put("label", () -> random.nextInt(2));
        columns.put("floated", listOf(() -> 10_000_000L + 2_345_678L * random.nextInt(5)));
        columns.put("amounts", listOf(scalar(0)));
        for (int column = 0; column < 8; column++) {
            columns.put("c" + column, orNull(type(3)));
        }
        rows = Stream.generate(() -> structOf(columns)).limit(ROWS).toList();
    }

    List<Map<String, Object>> rows() {
        return rows;
    }

    /** For each row, the name and the value of each column, as Flink hands them to a function. */
    List<Object[]> sqlArguments() {
        return rows.stream()
                .map(row -> row.entrySet().stream()
                        .flatMap(cell -> Stream.of(cell.getKey(), inSql(cell.getValue())))
                        .toArray())
                .toList();
    }

    private static Object inSql(Object value) {
        if (value instanceof Map<?, ?> struct) {
            Row row = Row.withNames();
            struct.forEach((name, field) -> row.setField((String) name, inSql(field)));
            return row;
        }
        return value instanceof List<?> list
                ? list.stream().map(RandomTable::inSql).toArray()
                : value;
    }

    private Supplier<Object> type(int depth) {
        return switch (depth == 0 ? 0 : random.nextInt(8)) {
            case 0, 1 -> scalar(random.nextInt(5));
            case 2, 3, 4 -> listOf(type(depth - 1));
            case 5 -> struct("a", orNull(type(depth - 1)), "b", orNull(type(depth - 1)));
            case 6 ->
                listOf(struct("key", () -> "k" + random.nextInt(1000), "value", orNull(scalar(random.nextInt(5)))));
            default ->
                struct(
                        "indices",
                        () -> List.of(random.nextInt(3), 3 + random.nextInt(3)),
                        "values",
                        () -> List.of(random.nextDouble(), 1.0));
        };
    }

    private Supplier<Object> scalar(int kind) {
        return switch (kind) {
            case 0 -> () -> random.nextGaussian() * Math.pow(10, random.nextInt(-5, 10));
            case 1 -> random::nextBoolean;
            case 2 -> () -> Long.MAX_VALUE - random.nextInt(5);
            case 3 -> () -> random.nextInt(-3, 40);
            default ->
                () -> List.of("Oslo", "Zürich", "New York", "", "NA", "007").get(random.nextInt(6));
        };
    }

    private Supplier<Object> orNull(Supplier<Object> values) {
        return () -> random.nextInt(5) == 0 ? null : values.get();
    }

    private Supplier<Object> listOf(Supplier<Object> elements) {
        return () -> Stream.generate(orNull(elements)).limit(random.nextInt(4)).toList();
    }

    private static Supplier<Object> struct(
            String first, Supplier<Object> ofFirst, String second, Supplier<Object> ofSecond) {
        Map<String, Supplier<Object>> fields = new LinkedHashMap<>();
        fields.put(first, ofFirst);
        fields.put(second, ofSecond);
        return () -> structOf(fields);
    }

    private static Map<String, Object> structOf(Map<String, Supplier<Object>> fields) {
        Map<String, Object> struct = new LinkedHashMap<>();
        fields.forEach((name, values) -> struct.put(name, values.get()));
        return struct;
    }
}
