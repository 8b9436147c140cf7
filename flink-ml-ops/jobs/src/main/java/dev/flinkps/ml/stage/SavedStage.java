package dev.flinkps.ml.stage;

import dev.flinkps.data.BadInputException;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import org.apache.flink.ml.api.Stage;
import org.apache.flink.ml.linalg.typeinfo.DenseVectorTypeInfo;
import org.apache.flink.ml.linalg.typeinfo.PortableVectorTypeInfo;
import org.apache.flink.ml.param.Param;
import org.apache.flink.ml.param.WithParams;
import org.apache.flink.ml.util.ParamUtils;
import org.apache.flink.ml.util.ReadWriteUtils;

/** What all stages share: their parameters, and the metadata file that holds them. */
public abstract class SavedStage<T extends SavedStage<T>> implements Stage<T> {
    private static final long serialVersionUID = 1L;

    private final HashMap<Param<?>, Object> params = new HashMap<>();

    SavedStage() {
        if (!PortableVectorTypeInfo.class.isAssignableFrom(DenseVectorTypeInfo.class)) {
            throw new BadInputException(
                    "List flink-ml-ops before Flink ML among your dependencies, or leave Flink ML to it: it brings the vector types for Flink 2.");
        }
        ParamUtils.initializeMapWithDefaultValues(params, this);
    }

    @Override
    public final Map<Param<?>, Object> getParamMap() {
        return params;
    }

    @Override
    public void save(String path) throws IOException {
        saveMetadata(path, Map.of());
    }

    final void saveMetadata(String path, Map<String, Object> more) throws IOException {
        Map<String, Object> extra = new HashMap<>(more);
        extra.put(StageFiles.VERSION_FIELD, StageFiles.VERSION);
        ReadWriteUtils.saveMetadata(this, path, extra);
    }

    static <S extends WithParams<S>> S loadParams(S stage, String path) throws IOException {
        return StageFiles.withParams(
                stage, StageFiles.metadata(path, stage.getClass().getName()));
    }
}
