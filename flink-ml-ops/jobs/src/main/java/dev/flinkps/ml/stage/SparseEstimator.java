package dev.flinkps.ml.stage;

import dev.flinkps.data.BadInputException;
import dev.flinkps.flink.ParameterServer;
import dev.flinkps.flink.Training;
import dev.flinkps.ml.data.SparseExample;
import dev.flinkps.ml.internal.given.Require;
import dev.flinkps.ml.internal.settling.Settled;
import dev.flinkps.ml.learn.Learner;
import dev.flinkps.ml.learn.ScheduleSettings;
import dev.flinkps.ml.learn.ScoredBatch;
import dev.flinkps.ml.spec.Spec;
import dev.flinkps.publish.Publishing;
import dev.flinkps.worker.TrainingPlan;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.List;
import java.util.SplittableRandom;
import org.apache.flink.api.common.TaskInfo;
import org.apache.flink.api.common.functions.MapFunction;
import org.apache.flink.api.common.functions.RichMapFunction;
import org.apache.flink.ml.api.Estimator;
import org.apache.flink.ml.util.ParamUtils;
import org.apache.flink.runtime.execution.SuppressRestartsException;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.table.api.Table;
import org.apache.flink.types.Row;
import org.apache.flink.util.function.SerializableSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Trains on the parameter server, with as many workers as the environment's parallelism. A bounded table is learned for several
 * epochs, and gives its model data at the end. An unbounded one is learned online, and gives the changed rows again and again.
 * {@code fit} first runs a job that samples the table, to settle the parameters that are not set as the command line would.
 */
public abstract class SparseEstimator<E extends SparseEstimator<E, M>, M extends SparseModel<M>> extends SavedStage<E>
        implements Estimator<E, M>, TrainingParams<E> {
    private static final long serialVersionUID = 1L;

    final SerializableSupplier<M> newModel;

    SparseEstimator(SerializableSupplier<M> newModel) {
        this.newModel = newModel;
    }

    @Override
    public final M fit(Table... inputs) {
        Table input = Tables.only(inputs);
        M model = newModel.get();
        ParamUtils.updateExistingParams(model, getParamMap());
        Require.that(getPatience() == 0 || getValidationCol() != null, "Patience needs a validationCol.");
        Require.that(!getKeepBest() || getPatience() > 0, "Keeping the best epoch needs a patience.");
        DataStream<Row> rows = Tables.rowsOf(input);
        boolean bounded = ParameterServer.isBounded(rows);
        List<String> columns = Tables.columnsOf(input);
        boolean impliesLabel = model.kind().retrieves()
                && getLabelCol().equals(LABEL_COL.defaultValue)
                && !columns.contains(getLabelCol());
        DataStream<SparseExample> examples = rows.map(new Examples(
                new RowReader(model.kind(), this, columns),
                impliesLabel ? -1 : RowReader.indexOf(columns, getLabelCol()),
                indexOrNone(columns, getWeightCol()),
                indexOrNone(columns, getValidationCol()),
                bounded));
        String name = Tables.uniqueName(rows, "fit");
        Spec spec;
        try {
            spec = StageSpec.settle(this, RowReader.shapeOf(model.kind(), this), examples, name);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        TrainingPlan<SparseExample, ScoredBatch> plan = Settled.of(spec).plan(Learner.of(spec));
        ParameterServer<SparseExample> server = bounded
                ? ParameterServer.onStored(
                        spec.has(ScheduleSettings.HOLD_OUT)
                                ? examples.map(new HoldingOut(spec.get(ScheduleSettings.HOLD_OUT)))
                                : examples,
                        getShuffle(),
                        SparseExample::isHeldOut)
                : ParameterServer.on(examples).publish(Publishing.every(Duration.ofMillis(getUpdateMillis())));
        server = getNumServers() > 0 ? server.servers(getNumServers()) : server;
        Training<ScoredBatch> training =
                server.name(name).properties(spec.properties()).run(bounded ? plan : plan.withEpochs(1));
        model.epochs = training.epochs();
        return model.setModelData(Tables.ofModelData(Tables.environmentOf(input), training.rows()));
    }

    private static int indexOrNone(List<String> columns, @Nullable String name) {
        return name == null ? -1 : RowReader.indexOf(columns, name);
    }

    /** Holds out about one example in so many, by the hash of its place that a file's records get too. */
    private static final class HoldingOut extends RichMapFunction<SparseExample, SparseExample> {
        private static final long serialVersionUID = 1L;

        private final int oneIn;
        private long seen;

        HoldingOut(int oneIn) {
            this.oneIn = oneIn;
        }

        @Override
        public SparseExample map(SparseExample example) {
            TaskInfo task = getRuntimeContext().getTaskInfo();
            long place = 1 + seen++ * task.getNumberOfParallelSubtasks() + task.getIndexOfThisSubtask();
            return new SplittableRandom(place).nextInt(oneIn) == 0 ? example.asHeldOut() : example;
        }
    }

    /** A column's index is -1 if there is none. */
    private record Examples(RowReader reader, int label, int weight, int validation, boolean needsLabel)
            implements MapFunction<Row, SparseExample> {
        @Override
        public SparseExample map(Row row) {
            try {
                SparseExample example = reader.example(row::getField, label < 0 ? 1 : labelOf(row.getField(label)));
                example = weight < 0 || row.getField(weight) == null
                        ? example
                        : example.withWeight(numberOf("weight", row.getField(weight)));
                return validation >= 0
                                && row.getField(validation) != null
                                && numberOf("validation flag", row.getField(validation)) != 0
                        ? example.asHeldOut()
                        : example;
            } catch (BadInputException e) {
                // A restart would only meet the same row again.
                throw new SuppressRestartsException(e);
            }
        }

        private float labelOf(@Nullable Object cell) {
            if (cell == null && !needsLabel) {
                return Float.NaN;
            }
            float number = numberOf("label", cell);
            if (!reader.predictor.kind().isBinary()) {
                return number;
            }
            if (number != 0 && Math.abs(number) != 1) {
                throw new BadInputException(
                        "A label is " + cell + ", but two classes must be labelled 1 and 0, or 1 and -1.");
            }
            return number == 1 ? 1 : 0;
        }

        private static float numberOf(String what, @Nullable Object cell) {
            if (cell instanceof Boolean truth) {
                return truth ? 1 : 0;
            }
            if (cell instanceof Number number && Float.isFinite(number.floatValue())) {
                return number.floatValue();
            }
            throw new BadInputException("A " + what + " is " + cell + ", which is no finite number.");
        }
    }
}
