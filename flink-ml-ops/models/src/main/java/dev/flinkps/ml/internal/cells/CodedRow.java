package dev.flinkps.ml.internal.cells;

import it.unimi.dsi.fastutil.ints.IntArrays;
import java.util.Arrays;

/**
 * An example's features, as a row of a block.
 *
 * @param listed the features of the cells that the block does not hold. Those of fields up to the block's last come first, in rising order
 */
public record CodedRow(CellBlock block, int row, FlatRow listed) {
    public FlatRow flatten() {
        Features features = new Features();
        int[] fields = new int[features.keys.length];
        int[] columns = block.words().fields();
        for (int column = 0, next = 0; column < columns.length || next < listed.keys().length; ) {
            int first = features.size;
            int field;
            if (next < listed.keys().length && (column == columns.length || listed.field(next) < columns[column])) {
                field = listed.field(next);
                int from = next;
                next = listed.endOfField(from);
                features.addRead(listed.keys(), listed.values(), from, next);
            } else {
                field = columns[column];
                block.read(field, column++ * block.rows() + row, features);
            }
            fields = IntArrays.grow(fields, features.size);
            for (int feature = first; feature < features.size; feature++) {
                fields[feature] = field;
            }
        }
        return new FlatRow(
                Arrays.copyOf(features.keys, features.size),
                Arrays.copyOf(features.values, features.size),
                Arrays.copyOf(fields, features.size));
    }

    /** Whether it has no features. It reads only as far as the first. */
    public boolean isEmpty() {
        Features features = new Features();
        int[] columns = block.words().fields();
        for (int column = 0; column < columns.length && features.size + listed.keys().length == 0; column++) {
            block.read(columns[column], column * block.rows() + row, features);
        }
        return features.size + listed.keys().length == 0;
    }
}
