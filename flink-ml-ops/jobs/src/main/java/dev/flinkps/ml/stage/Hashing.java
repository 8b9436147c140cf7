package dev.flinkps.ml.stage;

import dev.flinkps.data.BadInputException;
import dev.flinkps.table.Keys;
import dev.flinkps.table.Partitioner;
import java.io.Serializable;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.IntFunction;
import org.apache.flink.ml.linalg.SparseVector;
import org.jspecify.annotations.Nullable;

/** Makes the vector of one row, for a job and for a servable alike. */
record Hashing(List<String> names, List<Integer> columns, List<String> categorical, int size) implements Serializable {
    static Hashing of(HashingParams<?> params, List<String> columns) {
        List<String> names = List.of(params.getInputCols());
        List<String> categorical = List.of(params.getCategoricalCols());
        if (names.isEmpty() || !names.containsAll(categorical)) {
            throw new BadInputException("FeatureHasher needs inputCols, which include its categoricalCols, but has "
                    + names + " and " + categorical + ".");
        }
        return new Hashing(
                names,
                names.stream().map(name -> RowReader.indexOf(columns, name)).toList(),
                categorical,
                params.getNumFeatures());
    }

    SparseVector vectorOf(IntFunction<@Nullable Object> row) {
        TreeMap<Integer, Double> entries = new TreeMap<>();
        for (int i = 0; i < names.size(); i++) {
            add(entries, names.get(i), row.apply(columns.get(i)));
        }
        return new SparseVector(
                size,
                entries.keySet().stream().mapToInt(index -> index).toArray(),
                entries.values().stream().mapToDouble(value -> value).toArray());
    }

    private void add(TreeMap<Integer, Double> entries, String name, @Nullable Object cell) {
        if (cell instanceof Object[] several) {
            Arrays.stream(several).filter(Objects::nonNull).forEach(one -> add(entries, name, String.valueOf(one)));
        } else if (cell instanceof Number number && !categorical.contains(name)) {
            if (!Double.isNaN(number.doubleValue())) {
                entries.merge(indexOf(name), number.doubleValue(), Double::sum);
            }
        } else if (cell instanceof org.apache.flink.ml.linalg.Vector
                || (cell != null && cell.getClass().isArray())) {
            throw new BadInputException(
                    "Column \"" + name + "\" holds vectors or arrays of numbers, which FeatureHasher does not take.");
        } else if (cell != null) {
            entries.merge(indexOf(name + "=" + cell), 1.0, Double::sum);
        }
    }

    private int indexOf(String feature) {
        return Partitioner.hash().shard(Keys.of(feature), size);
    }
}
