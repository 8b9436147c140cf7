package dev.flinkps.ml.internal.cells;

import dev.flinkps.data.BadInputException;

/**
 * An example's features, one after the other. The arrays never change.
 *
 * @param fields empty where all features are of field 0
 */
public record FlatRow(long[] keys, float[] values, int[] fields) {
    public FlatRow {
        if (keys.length != values.length) {
            throw new BadInputException("an example has " + keys.length + " keys but " + values.length + " values");
        }
        if (fields.length > 0 && fields.length != keys.length) {
            throw new BadInputException("an example has " + keys.length + " keys but " + fields.length + " fields");
        }
    }

    public int field(int feature) {
        return fields.length == 0 ? 0 : fields[feature];
    }
}
