package dev.flinkps.ml.stage;

import dev.flinkps.data.BadInputException;
import dev.flinkps.ml.data.SparseExample;
import dev.flinkps.table.Keys;
import it.unimi.dsi.fastutil.floats.FloatArrayList;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import java.io.Serializable;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.IntFunction;
import org.apache.flink.ml.linalg.SparseVector;
import org.jspecify.annotations.Nullable;

/** Makes an example of plain columns, each of which is a field. A null gives no feature. */
record FieldColumns(List<String> names, List<Integer> columns, List<String> categorical) implements Serializable {
    static FieldColumns of(List<String> names, List<String> categorical, List<String> all) {
        if (!names.containsAll(categorical) || names.stream().distinct().count() < names.size()) {
            throw new BadInputException("The model's columns must differ, and include its categoricalCols, but are "
                    + names + " and " + categorical + ".");
        }
        return new FieldColumns(
                names, names.stream().map(name -> RowReader.indexOf(all, name)).toList(), categorical);
    }

    SparseExample example(IntFunction<@Nullable Object> row, float label) {
        Features features = new Features();
        for (int field = 0; field < names.size(); field++) {
            features.addCell(names.get(field), row.apply(columns.get(field)), categorical.contains(names.get(field)));
            while (features.fields.size() < features.keys.size()) {
                features.fields.add(field);
            }
        }
        return new SparseExample(
                label, features.keys.toLongArray(), features.values.toFloatArray(), features.fields.toIntArray());
    }

    private static final class Features {
        final LongArrayList keys = new LongArrayList();
        final FloatArrayList values = new FloatArrayList();
        final IntArrayList fields = new IntArrayList();

        void addCell(String name, @Nullable Object cell, boolean isName) {
            if (cell instanceof Object[] several) {
                List<Object> present =
                        Arrays.stream(several).filter(Objects::nonNull).toList();
                present.forEach(one -> add(name, "=" + one, 1 / Math.sqrt(present.size())));
            } else if (cell instanceof org.apache.flink.ml.linalg.Vector vector) {
                SparseVector sparse = vector.toSparse();
                for (int i = 0; i < sparse.indices.length; i++) {
                    add(name, "." + sparse.indices[i], sparse.values[i]);
                }
            } else if (cell instanceof Number number && !isName) {
                addNumber(name, number.doubleValue());
            } else if (cell != null && cell.getClass().isArray()) {
                throw new BadInputException("Column \"" + name
                        + "\" holds arrays of primitive numbers. Make them vectors, or arrays of names.");
            } else if (cell != null) {
                add(name, "=" + cell, 1);
            }
        }

        /** Its octave as a name, which suits any scale, and its value. */
        private void addNumber(String name, double number) {
            if (!Double.isNaN(number)) {
                add(name, (number < 0 ? "~-" : "~") + Math.getExponent(number), 1);
                add(name, "", number);
            }
        }

        private void add(String column, String suffix, double value) {
            if (!Float.isFinite((float) value)) {
                throw new BadInputException("Column \"" + column + "\" has " + value + ", which is no finite float.");
            }
            if (value != 0) {
                keys.add(Keys.of(column + suffix));
                values.add((float) value);
            }
        }
    }
}
