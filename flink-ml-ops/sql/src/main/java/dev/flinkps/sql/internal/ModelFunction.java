package dev.flinkps.sql.internal;

import static java.util.Objects.requireNonNull;

import dev.flinkps.data.BadInputException;
import dev.flinkps.ml.data.SparseExample;
import dev.flinkps.ml.learn.Predictor;
import dev.flinkps.ml.score.RecordScorer;
import java.io.IOException;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import org.apache.flink.runtime.execution.SuppressRestartsException;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.conversion.DataStructureConverter;
import org.apache.flink.table.data.conversion.DataStructureConverters;
import org.apache.flink.table.functions.FunctionContext;
import org.apache.flink.table.functions.PredictFunction;
import org.apache.flink.table.functions.SpecializedFunction;
import org.apache.flink.table.types.DataType;
import org.apache.flink.types.Row;
import org.jspecify.annotations.Nullable;

/** Scores the rows of {@code ML_PREDICT}. An only input that is a string named {@code record} is a whole record. */
public final class ModelFunction extends PredictFunction implements SpecializedFunction {
    private static final long serialVersionUID = 1L;

    private final String path;
    private final DataType input;
    private final List<String> columns;
    private final DataStructureConverter<Object, Object> converter;
    private final ModelOutput output;
    private final boolean skips;
    private transient @Nullable SharedModel model;

    /** The scorer that the heads of the columns were last found in. */
    private transient @Nullable RecordScorer known;

    private transient int @Nullable [] heads;

    /** The input is the row that the model declares, and the other one that which the query gives. */
    ModelFunction(String path, DataType input, DataType given, ModelOutput output, boolean skips) {
        this.path = path;
        this.input = input;
        this.output = output;
        this.skips = skips;
        List<String> names =
                DataType.getFieldNames(input).stream().map(String::strip).toList();
        boolean whole =
                names.equals(List.of("record")) && input.getChildren().get(0).getConversionClass() == String.class;
        columns = whole ? List.of() : List.copyOf(names);
        converter = DataStructureConverters.getConverter(given);
    }

    /** Only here does Flink tell the columns' own types, without which the bytes of a nested value would be misread. */
    @Override
    public ModelFunction specialize(SpecializedContext context) {
        DataType given =
                DataTypes.ROW(context.getCallContext().getArgumentDataTypes().toArray(DataType[]::new));
        return new ModelFunction(path, input, given, output, skips);
    }

    @Override
    public void open(FunctionContext context) throws IOException {
        converter.open(context.getUserCodeClassLoader());
        try {
            model = new SharedModel(path);
            var unused = headsIn(model.scorerFor(columns));
        } catch (BadInputException e) {
            throw new SuppressRestartsException(e);
        }
    }

    @Override
    public Collection<RowData> predict(RowData features) {
        Row row = (Row) converter.toExternal(features);
        List<DataType> declared = input.getChildren();
        SharedModel shared = requireNonNull(model);
        RecordScorer scorer = shared.scorerFor(columns);
        int[] wanted = headsIn(scorer);
        GenericRowData result = new GenericRowData(output.names().size());
        try {
            SparseExample example = scorer.exampleOf(
                    columns.isEmpty()
                            ? Objects.toString(row.getField(0), "")
                            : JsonCells.recordOf(
                                    scorer.format(),
                                    columns,
                                    i -> ModelInput.fitted(
                                            row.getField(i), declared.get(i).getLogicalType())));
            float[][] scores = scorer.predictor().scoreHeads(List.of(example), scorer.values());
            List<Predictor> byHead = scorer.predictor().byHead();
            for (int column = 0; column < wanted.length; column++) {
                result.setField(column, output.valueOf(column, scores[wanted[column]][0], byHead.get(wanted[column])));
            }
        } catch (BadInputException e) {
            if (!skips) {
                throw new SuppressRestartsException(e);
            }
        }
        if (result.getArity() > wanted.length) {
            result.setField(wanted.length, StringData.fromString(shared.version()));
        }
        return List.of(result);
    }

    @SuppressWarnings("ReferenceEquality") // A version keeps its scorer.
    private int[] headsIn(RecordScorer scorer) {
        if (heads == null || known != scorer) {
            heads = output.headsIn(scorer.predictor());
            known = scorer;
        }
        return heads;
    }

    @Override
    public boolean isDeterministic() {
        return false;
    }

    @Override
    public void close() {
        if (model != null) {
            model.close();
            model = null;
        }
    }
}
