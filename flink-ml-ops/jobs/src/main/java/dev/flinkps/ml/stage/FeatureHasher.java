package dev.flinkps.ml.stage;

import java.io.IOException;
import java.util.List;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.ml.api.Transformer;
import org.apache.flink.ml.linalg.SparseVector;
import org.apache.flink.ml.linalg.typeinfo.SparseVectorSerializer;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.api.Table;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.apache.flink.types.Row;

/**
 * Makes sparse vectors of plain columns, with no vocabulary. A number is the value at the hash of its column's name. Anything
 * else, and each element of an array, is a 1 at the hash of {@code column=value}. Null and NaN give nothing.
 */
public final class FeatureHasher extends SavedStage<FeatureHasher>
        implements Transformer<FeatureHasher>, HashingParams<FeatureHasher> {
    private static final long serialVersionUID = 1L;

    public FeatureHasher() {}

    public static FeatureHasher load(StreamTableEnvironment tables, String path) throws IOException {
        return loadParams(new FeatureHasher(), path);
    }

    /** Flink ML's pipelines find this by its name. */
    public static FeatureHasherServable loadServable(String path) throws IOException {
        return FeatureHasherServable.load(path);
    }

    @Override
    public Table[] transform(Table... inputs) {
        Table input = Tables.only(inputs);
        Hashing hashing = Hashing.of(this, Tables.columnsOf(input));
        TypeInformation<Row> type = Tables.typeWith(
                input,
                List.of(DataTypes.FIELD(
                        getOutputCol(), DataTypes.RAW(SparseVector.class, SparseVectorSerializer.INSTANCE))));
        return new Table[] {
            Tables.environmentOf(input)
                    .fromDataStream(Tables.rowsOf(input)
                            .map(row -> Row.join(row, Row.of(hashing.vectorOf(row::getField))), type))
        };
    }
}
