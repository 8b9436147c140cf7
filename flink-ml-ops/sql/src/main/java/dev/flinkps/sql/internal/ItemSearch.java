package dev.flinkps.sql.internal;

import static java.util.Objects.requireNonNull;

import dev.flinkps.data.BadInputException;
import dev.flinkps.ml.internal.retrieve.Candidate;
import dev.flinkps.ml.internal.retrieve.Retriever;
import dev.flinkps.ml.internal.vectors.Best;
import it.unimi.dsi.fastutil.longs.LongSets;
import java.io.IOException;
import java.util.Collection;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.flink.runtime.execution.SuppressRestartsException;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.connector.source.VectorSearchTableSource;
import org.apache.flink.table.connector.source.search.VectorSearchFunctionProvider;
import org.apache.flink.table.data.GenericArrayData;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.functions.FunctionContext;
import org.apache.flink.table.functions.VectorSearchFunction;
import org.jspecify.annotations.Nullable;

/** Finds the items whose vectors have the highest product with a user's, as {@code serve} does. */
public final class ItemSearch extends VectorSearchFunction {
    private static final long serialVersionUID = 1L;
    private static final int HIGHEST_TOP = 10_000;

    record Source(String path) implements VectorSearchTableSource {
        @Override
        public VectorSearchRuntimeProvider getSearchRuntimeProvider(VectorSearchContext context) {
            return VectorSearchFunctionProvider.of(new ItemSearch(path));
        }

        @Override
        public DynamicTableSource copy() {
            return this;
        }

        @Override
        public String asSummaryString() {
            return "flink-ps items";
        }
    }

    private final String path;
    private transient @Nullable SharedModel model;
    private transient @Nullable Retriever retriever;

    private ItemSearch(String path) {
        this.path = path;
    }

    @Override
    public void open(FunctionContext context) throws IOException {
        try {
            model = new SharedModel(path);
            retriever = model.retriever();
        } catch (BadInputException e) {
            throw new SuppressRestartsException(e);
        }
    }

    @Override
    public Collection<RowData> vectorSearch(int top, RowData query) {
        if (query.isNullAt(0)) {
            return List.of();
        }
        Retriever.View view = requireNonNull(retriever).view().orElseThrow();
        float[] user = query.getArray(0).toFloatArray();
        if (user.length != view.model().towers().width() || top > HIGHEST_TOP) {
            throw new SuppressRestartsException(new BadInputException("The model in " + path + " takes vectors of "
                    + view.model().towers().width() + " values and gives up to " + HIGHEST_TOP + " items, but got "
                    + user.length + " values and is asked for " + top + "."));
        }
        List<Best.Hit<Candidate>> hits = view.best(user, top, LongSets.EMPTY_SET, any -> true);
        float[][] vectors = view.vectorsOf(hits);
        return IntStream.range(0, hits.size())
                .<RowData>mapToObj(at -> GenericRowData.of(
                        StringData.fromString(hits.get(at).item().name()),
                        new GenericArrayData(vectors[at]),
                        SharedModel.widened(hits.get(at).score())))
                .toList();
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
