package dev.flinkps.sql.internal;

import static java.util.Objects.requireNonNull;

import dev.flinkps.data.BadInputException;
import dev.flinkps.ml.data.Ratings;
import dev.flinkps.ml.score.RecordScorer;
import dev.flinkps.table.Keys;
import dev.flinkps.table.ParameterTable;
import java.io.IOException;
import java.util.Collection;
import java.util.List;
import java.util.regex.Pattern;
import org.apache.flink.runtime.execution.SuppressRestartsException;
import org.apache.flink.table.data.GenericArrayData;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.functions.FunctionContext;
import org.apache.flink.table.functions.LookupFunction;
import org.jspecify.annotations.Nullable;

/** Finds a row of the newest version, by its key or by its name as {@code export} writes it. */
public final class RowLookup extends LookupFunction {
    private static final long serialVersionUID = 1L;
    private static final Pattern SIDE = Pattern.compile("^(user|item)=");

    private final String path;
    private final String table;
    private final boolean byName;
    private transient @Nullable SharedModel model;

    RowLookup(String path, String table, boolean byName) {
        this.path = path;
        this.table = table;
        this.byName = byName;
    }

    @Override
    public void open(FunctionContext context) throws IOException {
        try {
            model = new SharedModel(path);
            var unused = widthIn(model.scorerFor(List.of()));
        } catch (BadInputException e) {
            throw new SuppressRestartsException(e);
        }
    }

    private int widthIn(RecordScorer scorer) {
        List<ParameterTable> tables = scorer.predictor().tables();
        return tables.stream()
                .filter(own -> own.name().equals(table))
                .findAny()
                .orElseThrow(() -> new BadInputException("The model in " + path + " has no table " + table + ", only "
                        + tables.stream().map(ParameterTable::name).toList() + "."))
                .width();
    }

    private static long keyOf(String name, RecordScorer scorer) {
        if (scorer.predictor().kind().takesRatings()) {
            return Ratings.keyOf(
                    Ratings.nameIn(scorer.format(), SIDE.matcher(name).replaceFirst("")));
        }
        return Keys.of(name);
    }

    @Override
    public Collection<RowData> lookup(RowData asked) {
        if (asked.isNullAt(0)) {
            return List.of();
        }
        RecordScorer scorer = requireNonNull(model).scorerFor(List.of());
        long key = byName ? keyOf(asked.getString(0).toString(), scorer) : asked.getLong(0);
        if (!scorer.values().has(table, key)) {
            return List.of();
        }
        float[] row = new float[widthIn(scorer)];
        scorer.values().read(table, new long[] {key}, row.length, row);
        return List.of(GenericRowData.of(
                byName ? (Object) StringData.fromString(asked.getString(0).toString()) : (Object) key,
                new GenericArrayData(row)));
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
