package dev.flinkps.ml.stage;

import dev.flinkps.data.BadInputException;
import dev.flinkps.flink.ModelRow;
import dev.flinkps.flink.PartialBroadcastJoin;
import dev.flinkps.metric.Epoch;
import dev.flinkps.ml.learn.Learner;
import dev.flinkps.ml.learn.ModelKind;
import dev.flinkps.table.ParameterTable;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.functions.RichFilterFunction;
import org.apache.flink.api.common.serialization.Encoder;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.connector.file.sink.FileSink;
import org.apache.flink.connector.file.src.FileSource;
import org.apache.flink.connector.file.src.reader.SimpleStreamFormat;
import org.apache.flink.connector.file.src.reader.StreamFormat;
import org.apache.flink.core.fs.FSDataInputStream;
import org.apache.flink.ml.linalg.DenseVector;
import org.apache.flink.ml.linalg.typeinfo.DenseVectorSerializer;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.functions.sink.filesystem.bucketassigners.BasePathBucketAssigner;
import org.apache.flink.streaming.api.functions.sink.filesystem.rollingpolicies.OnCheckpointRollingPolicy;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.api.Table;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.apache.flink.table.api.bridge.java.internal.StreamTableEnvironmentImpl;
import org.apache.flink.types.Row;
import org.jspecify.annotations.Nullable;

/**
 * A model whose data stays sharded: a table of rows with the columns version, name (of the row's table), id (its key) and weights.
 * Each partition that it transforms gets only the rows that it uses.
 *
 * <p>With bounded model data, input waits in state until all of that is there. With unbounded data it waits until a first version starts to arrive, and then meets each row as it is at the time, so one prediction may mix two versions.
 */
public abstract class SparseModel<M extends SparseModel<M>> extends SavedStage<M>
        implements org.apache.flink.ml.api.Model<M>, PredictionParams<M> {
    private static final long serialVersionUID = 1L;

    private final ModelKind kind;
    transient @Nullable DataStream<Epoch> epochs;
    private transient @Nullable Table data;

    SparseModel(ModelKind kind) {
        this.kind = kind;
    }

    final ModelKind kind() {
        return this instanceof RegressionParams<?> params && params.getRegression()
                ? kind.forNumbers().orElseThrow()
                : kind;
    }

    /** Each epoch of the fit, with the metrics that {@link Learner} names. Empty for a model that was loaded or given its data. */
    public final Optional<DataStream<Epoch>> epochs() {
        return Optional.ofNullable(epochs);
    }

    @Override
    @SuppressWarnings("unchecked") // M is the class of this.
    public final M setModelData(Table... inputs) {
        data = Tables.only(inputs);
        return (M) this;
    }

    @Override
    public final Table[] getModelData() {
        if (data == null) {
            throw new BadInputException("This model has no data. Get it from fit or load, or call setModelData.");
        }
        return new Table[] {data};
    }

    @Override
    public final Table[] transform(Table... inputs) {
        Table input = Tables.only(inputs);
        RowReader reader = new RowReader(kind(), this, Tables.columnsOf(input));
        List<DataTypes.Field> added = new ArrayList<>(List.of(DataTypes.FIELD(getPredictionCol(), DataTypes.DOUBLE())));
        if (this instanceof ProbabilityParams<?> params && kind().hasLogLoss()) {
            added.add(DataTypes.FIELD(
                    params.getRawPredictionCol(), DataTypes.RAW(DenseVector.class, new DenseVectorSerializer())));
        }
        DataStream<Row> rows = Tables.rowsOf(input);
        // Every example reads the one row of the last table, and every version has it.
        List<ParameterTable> tables = reader.predictor.tables();
        DataStream<Row> scored = PartialBroadcastJoin.<Row, ModelRow>of(
                        Tables.uniqueName(rows, "transform"),
                        row -> reader.blocksOf(row::getField),
                        row -> RowReader.blockOf(row.table(), row.key()))
                .awaiting(RowReader.blockOf(tables.get(tables.size() - 1).name(), 0))
                .partialBroadcastJoin(
                        rows,
                        Tables.modelDataOf(getModelData()[0]),
                        (row, blocks) -> Row.join(
                                row, Row.of(reader.score(row::getField, blocks).toArray())),
                        Tables.typeWith(input, added));
        return new Table[] {Tables.environmentOf(input).fromDataStream(scored)};
    }

    /** Writes the parameters now, and adds a sink for the data, which the environment's next job writes. */
    @Override
    public final void save(String path) throws IOException {
        DataStream<ModelRow> rows = Tables.modelDataOf(getModelData()[0]);
        saveMetadata(path, Map.of(SparseModelServable.KIND_FIELD, kind().name()));
        Encoder<ModelRow> encoder = StageFiles::write;
        rows.sinkTo(FileSink.forRowFormat(StageFiles.dataFolder(path), encoder)
                        .withRollingPolicy(OnCheckpointRollingPolicy.build())
                        .withBucketAssigner(new BasePathBucketAssigner<>())
                        .build())
                .uid(Tables.uniqueName(rows, "save"));
    }

    /** Flink ML's pipelines find this by its name. */
    public static SparseModelServable loadServable(String path) throws IOException {
        return SparseModelServable.load(path);
    }

    static <M extends SparseModel<M>> M load(M model, StreamTableEnvironment tables, String path) throws IOException {
        loadParams(model, path);
        FileSource<ModelRow> files = FileSource.forRecordStreamFormat(
                        new RowFormat(), StageFiles.dataFiles(path).toArray(org.apache.flink.core.fs.Path[]::new))
                .build();
        DataStream<ModelRow> rows = ((StreamTableEnvironmentImpl) tables)
                .execEnv()
                .fromSource(files, WatermarkStrategy.noWatermarks(), "model data");
        return model.setModelData(Tables.ofModelData(
                tables,
                rows.keyBy(row -> RowReader.blockOf(row.table(), row.key()), Types.LONG)
                        .filter(new NoOlderVersion())
                        .uid(Tables.uniqueName(rows, "load"))));
    }

    /** The files of an online model hold many versions of a row, and are read in any order. */
    private static final class NoOlderVersion extends RichFilterFunction<ModelRow> {
        private static final long serialVersionUID = 1L;

        private final ValueStateDescriptor<Long> newest = new ValueStateDescriptor<>("newest", Types.LONG);

        @Override
        public boolean filter(ModelRow row) throws IOException {
            if (row.version() == 0) {
                return true;
            }
            ValueState<Long> seen = getRuntimeContext().getState(newest);
            boolean newer = seen.value() == null || row.version() > seen.value();
            if (newer) {
                seen.update(row.version());
            }
            return newer;
        }
    }

    private static final class RowFormat extends SimpleStreamFormat<ModelRow> {
        private static final long serialVersionUID = 1L;

        @Override
        public StreamFormat.Reader<ModelRow> createReader(Configuration config, FSDataInputStream stream) {
            InputStream in = new BufferedInputStream(stream);
            return new StreamFormat.Reader<>() {
                @Override
                public @Nullable ModelRow read() throws IOException {
                    return StageFiles.read(in);
                }

                @Override
                public void close() throws IOException {
                    in.close();
                }
            };
        }

        @Override
        public TypeInformation<ModelRow> getProducedType() {
            return TypeInformation.of(ModelRow.class);
        }
    }
}
