package dev.flinkps.ml.stage;

import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import org.apache.flink.ml.param.Param;
import org.apache.flink.ml.servable.api.DataFrame;
import org.apache.flink.ml.servable.api.TransformerServable;
import org.apache.flink.ml.servable.types.BasicType;
import org.apache.flink.ml.servable.types.DataTypes;
import org.apache.flink.ml.util.ParamUtils;

/** A {@link FeatureHasher} without a cluster. */
public final class FeatureHasherServable
        implements TransformerServable<FeatureHasherServable>, HashingParams<FeatureHasherServable> {
    private final Map<Param<?>, Object> params = new HashMap<>();

    public FeatureHasherServable() {
        ParamUtils.initializeMapWithDefaultValues(params, this);
    }

    public static FeatureHasherServable load(String path) throws IOException {
        return StageFiles.withParams(
                new FeatureHasherServable(), StageFiles.metadata(path, "dev.flinkps.ml.stage.FeatureHasher"));
    }

    @Override
    public Map<Param<?>, Object> getParamMap() {
        return params;
    }

    @Override
    public DataFrame transform(DataFrame input) {
        Hashing hashing = Hashing.of(this, input.getColumnNames());
        return input.addColumn(
                getOutputCol(),
                DataTypes.VECTOR(BasicType.DOUBLE),
                input.collect().stream().map(row -> hashing.vectorOf(row::get)).toList());
    }
}
