package dev.flinkps.ml.stage;

import static dev.flinkps.ml.learn.ModelSettings.CROSS_LAYERS;
import static dev.flinkps.ml.learn.ModelSettings.FIELDS;
import static dev.flinkps.ml.learn.ModelSettings.HIDDEN;
import static dev.flinkps.ml.learn.ModelSettings.ITEM_FIELDS;
import static dev.flinkps.ml.learn.ModelSettings.MODEL;
import static dev.flinkps.ml.learn.ModelSettings.RANK;

import dev.flinkps.data.BadInputException;
import dev.flinkps.flink.ModelRow;
import dev.flinkps.ml.data.Ratings;
import dev.flinkps.ml.data.SparseExample;
import dev.flinkps.ml.learn.Learner;
import dev.flinkps.ml.learn.ModelKind;
import dev.flinkps.ml.learn.Predictor;
import dev.flinkps.ml.spec.ColumnSettings;
import dev.flinkps.ml.spec.Spec;
import dev.flinkps.publish.ModelView;
import dev.flinkps.table.Keys;
import it.unimi.dsi.fastutil.floats.FloatArrayList;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import it.unimi.dsi.fastutil.longs.LongOpenHashSet;
import it.unimi.dsi.fastutil.longs.LongSet;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.IntFunction;
import java.util.function.LongFunction;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.flink.ml.linalg.DenseVector;
import org.apache.flink.ml.linalg.SparseVector;
import org.apache.flink.ml.param.Param;
import org.apache.flink.ml.param.WithParams;
import org.jspecify.annotations.Nullable;

/** Turns the columns of a row into an example, and scores it, for a job and for a servable alike. */
final class RowReader implements Serializable {
    private static final long serialVersionUID = 1L;

    final Predictor predictor;
    private final ArrayList<String> columns;
    private final int[] inputs;
    /** For a model with fields, in place of the inputs. */
    private final @Nullable FieldColumns fields;

    RowReader(ModelKind kind, WithParams<?> params, List<String> columns) {
        this.columns = new ArrayList<>(columns);
        predictor = Learner.of(shapeOf(kind, params)).predictor();
        fields = kind.hasFields() ? FieldColumns.of(fieldsOf(kind, params), namesOf(kind, params), columns) : null;
        inputs = (kind.hasFields()
                        ? Stream.<Param<String>>of()
                        : kind.takesRatings()
                                ? Stream.of(RatingParams.USER_COL, RatingParams.ITEM_COL)
                                : Stream.of(FeatureParams.FEATURES_COL))
                .mapToInt(param -> indexOf(columns, params.get(param)))
                .toArray();
    }

    /** For two towers: the user, the item, and the further columns of each. */
    private static List<String> fieldsOf(ModelKind kind, WithParams<?> params) {
        if (kind.retrieves()) {
            return Stream.of(
                            new String[] {params.get(RatingParams.USER_COL), params.get(RatingParams.ITEM_COL)},
                            params.get(TowerParams.USER_FEATURE_COLS),
                            params.get(TowerParams.ITEM_FEATURE_COLS))
                    .flatMap(Stream::of)
                    .toList();
        }
        List<String> given = List.of(params.get(FieldParams.INPUT_COLS));
        return given.isEmpty() ? List.of(params.get(FeatureParams.FEATURES_COL)) : given;
    }

    /** The columns whose numbers are names. */
    private static List<String> namesOf(ModelKind kind, WithParams<?> params) {
        return Stream.concat(
                        Stream.of(params.get(CategoryParams.CATEGORICAL_COLS)),
                        fieldsOf(kind, params).stream().limit(kind.retrieves() ? 2 : 0))
                .toList();
    }

    private static Spec withFields(Spec spec, ModelKind kind, WithParams<?> params) {
        List<Integer> all =
                IntStream.range(0, fieldsOf(kind, params).size()).boxed().toList();
        if (kind.retrieves()) {
            int end = 2 + params.get(TowerParams.USER_FEATURE_COLS).length;
            return spec.with(
                            FIELDS,
                            all.stream()
                                    .filter(field -> field != 1 && field < end)
                                    .toList())
                    .with(
                            ITEM_FIELDS,
                            all.stream()
                                    .filter(field -> field == 1 || field >= end)
                                    .toList());
        }
        Spec shaped = params instanceof NetParams<?> net ? spec.with(HIDDEN, List.of(net.getHidden())) : spec;
        return (params instanceof CrossParams<?> cross ? shaped.with(CROSS_LAYERS, cross.getCrossLayers()) : shaped)
                .with(FIELDS, all);
    }

    /** The settings that shape the model. */
    static Spec shapeOf(ModelKind kind, WithParams<?> params) {
        Spec spec = Spec.EMPTY.with(MODEL, kind);
        spec = kind.hasFields() ? withFields(spec, kind, params) : spec;
        spec = params instanceof RankParams<?> ranked ? spec.with(RANK, ranked.getRank()) : spec;
        return params instanceof ClassParams<?> classed
                ? spec.with(
                        ColumnSettings.CLASSES,
                        IntStream.range(0, classed.getNumClasses())
                                .mapToObj(String::valueOf)
                                .toList())
                : spec;
    }

    static int indexOf(List<String> columns, String name) {
        if (!columns.contains(name)) {
            throw new BadInputException("There is no column \"" + name + "\", only " + columns + ".");
        }
        return columns.indexOf(name);
    }

    /** The row that stands for this key of this table, among those of all tables. */
    static long blockOf(String table, long key) {
        return Keys.extend(Keys.of(table) ^ key, table);
    }

    SparseExample example(IntFunction<@Nullable Object> row, float label) {
        if (fields != null) {
            return fields.example(row, label);
        }
        if (inputs.length == 2) {
            return Ratings.of(String.valueOf(cell(row, inputs[0])), String.valueOf(cell(row, inputs[1])), label);
        }
        Object cell = cell(row, inputs[0]);
        if (!(cell instanceof org.apache.flink.ml.linalg.Vector vector)) {
            throw new BadInputException("Column \"" + columns.get(inputs[0]) + "\" holds "
                    + cell.getClass().getSimpleName() + ", not vectors. FeatureHasher makes vectors of plain columns.");
        }
        SparseVector sparse = vector.toSparse();
        LongArrayList keys = new LongArrayList();
        FloatArrayList values = new FloatArrayList();
        for (int i = 0; i < sparse.indices.length; i++) {
            float value = (float) sparse.values[i];
            if (!Float.isFinite(value)) {
                throw new BadInputException("Column \"" + columns.get(inputs[0]) + "\" has " + sparse.values[i]
                        + " at index " + sparse.indices[i] + ", which is no finite float.");
            }
            if (value != 0) {
                keys.add(sparse.indices[i]);
                values.add(value);
            }
        }
        return new SparseExample(label, keys.toLongArray(), values.toFloatArray());
    }

    private Object cell(IntFunction<@Nullable Object> row, int column) {
        Object cell = row.apply(column);
        if (cell == null) {
            throw new BadInputException("Column \"" + columns.get(column) + "\" has a null.");
        }
        return cell;
    }

    /** The blocks that {@link #score} reads. */
    long[] blocksOf(IntFunction<@Nullable Object> row) {
        LongSet blocks = new LongOpenHashSet();
        predictor.request(
                List.of(example(row, Float.NaN)),
                (table, keys) -> LongStream.of(keys).forEach(key -> blocks.add(blockOf(table.name(), key))));
        return blocks.toLongArray();
    }

    /** The prediction, and after it the probabilities if the model has them. */
    List<Object> score(IntFunction<@Nullable Object> row, LongFunction<Optional<ModelRow>> blocks) {
        SparseExample example = example(row, Float.NaN);
        ModelView view = new BlockView(predictor.tables(), blocks);
        double value = predictor.score(example, view);
        if (!predictor.kind().hasLogLoss()) {
            return List.of(value);
        }
        return List.of(
                predictor.kind().isBinary() ? (value > 0.5 ? 1.0 : 0.0) : value,
                new DenseVector(predictor.probabilities(example, view)));
    }
}
