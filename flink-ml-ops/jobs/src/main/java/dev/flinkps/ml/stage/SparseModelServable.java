package dev.flinkps.ml.stage;

import dev.flinkps.data.BadInputException;
import dev.flinkps.flink.ModelRow;
import dev.flinkps.ml.data.Ratings;
import dev.flinkps.ml.learn.Learner;
import dev.flinkps.ml.learn.ModelKind;
import dev.flinkps.ml.learn.Predictor;
import dev.flinkps.ml.learn.Recommender;
import dev.flinkps.publish.ModelView;
import it.unimi.dsi.fastutil.longs.Long2ObjectMap;
import it.unimi.dsi.fastutil.longs.Long2ObjectOpenHashMap;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.flink.ml.param.Param;
import org.apache.flink.ml.servable.api.DataFrame;
import org.apache.flink.ml.servable.api.ModelServable;
import org.apache.flink.ml.servable.types.BasicType;
import org.apache.flink.ml.servable.types.DataTypes;
import org.apache.flink.ml.util.ParamUtils;

/**
 * Any saved {@link SparseModel}, in memory and without a cluster. It has the parameters of all of them, and uses its own. Once it
 * has its data, threads may share it.
 */
public final class SparseModelServable
        implements ModelServable<SparseModelServable>,
                ClassParams<SparseModelServable>,
                CrossParams<SparseModelServable>,
                TowerParams<SparseModelServable> {
    static final String KIND_FIELD = "flinkPsModel";

    private final Map<Param<?>, Object> params = new HashMap<>();
    private final ModelKind kind;
    private Long2ObjectMap<ModelRow> rows = new Long2ObjectOpenHashMap<>();

    private SparseModelServable(ModelKind kind) {
        this.kind = kind;
        ParamUtils.initializeMapWithDefaultValues(params, this);
    }

    /** Reads what a model's {@code save} and the job after it have written. */
    public static SparseModelServable load(String path) throws IOException {
        Map<String, ?> metadata = StageFiles.metadata(path, "");
        if (!(metadata.get(KIND_FIELD) instanceof String kind)) {
            throw new BadInputException(path + " holds a " + metadata.get("className") + ", which is no fitted model.");
        }
        SparseModelServable servable =
                StageFiles.withParams(new SparseModelServable(ModelKind.valueOf(kind)), metadata);
        for (org.apache.flink.core.fs.Path file : StageFiles.dataFiles(path)) {
            try (InputStream in = file.getFileSystem().open(file)) {
                addRows(in, servable.rows);
            } catch (BadInputException e) {
                throw new BadInputException(file + ": " + e.getMessage(), e);
            }
        }
        return servable;
    }

    private static void addRows(InputStream file, Long2ObjectMap<ModelRow> into) throws IOException {
        InputStream in = new BufferedInputStream(file);
        for (ModelRow row = StageFiles.read(in); row != null; row = StageFiles.read(in)) {
            into.merge(RowReader.blockOf(row.table(), row.key()), row, (a, b) -> a.version() > b.version() ? a : b);
        }
    }

    /** Replaces the data with that of these files, from the {@code data} folder of a saved model. */
    @Override
    public SparseModelServable setModelData(InputStream... files) throws IOException {
        Long2ObjectMap<ModelRow> fresh = new Long2ObjectOpenHashMap<>();
        for (InputStream file : files) {
            addRows(file, fresh);
        }
        rows = fresh;
        return this;
    }

    @Override
    public Map<Param<?>, Object> getParamMap() {
        return params;
    }

    @Override
    public DataFrame transform(DataFrame input) {
        RowReader reader = new RowReader(kind, this, input.getColumnNames());
        List<List<Object>> results = input.collect().stream()
                .map(row -> reader.score(row::get, block -> Optional.ofNullable(rows.get(block))))
                .toList();
        input.addColumn(
                getPredictionCol(),
                DataTypes.DOUBLE,
                results.stream().map(result -> result.get(0)).toList());
        return kind.hasLogLoss()
                ? input.addColumn(
                        getRawPredictionCol(),
                        DataTypes.VECTOR(BasicType.DOUBLE),
                        results.stream().map(result -> result.get(1)).toList())
                : input;
    }

    /** For matrix factorization, and for two towers by their ids alone: the best {@code count} of the candidates for a user, best first. */
    public List<Predictor.Recommendation> recommend(String user, Iterable<String> candidates, int count) {
        Predictor predictor = Learner.of(RowReader.shapeOf(kind, this)).predictor();
        ModelView view = new BlockView(predictor.tables(), block -> Optional.ofNullable(rows.get(block)));
        Recommender recommender = new Recommender(predictor, view, key -> false);
        if (kind.takesRatings()) {
            candidates.forEach(item -> recommender.offer(Ratings.of(user, item, Float.NaN)));
            return recommender.forUser(Ratings.of(user, "", Float.NaN), count);
        }
        List<String> ids = List.of(getUserCol(), getItemCol());
        FieldColumns pair = FieldColumns.of(ids, ids, ids);
        candidates.forEach(item -> recommender.offer(
                pair.example(List.of(user, item)::get, Float.NaN).withId("\t" + item)));
        return recommender.forUser(pair.example(List.of(user, "")::get, Float.NaN), count);
    }
}
