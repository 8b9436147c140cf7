package dev.flinkps.cli.internal.replay;

import dev.flinkps.ml.data.SparseExample;
import dev.flinkps.table.ParameterTable;
import dev.flinkps.worker.Request;
import dev.flinkps.worker.Worker;
import java.util.List;
import java.util.stream.LongStream;

/** Finds the examples that a row's update came from, by asking the worker which rows each needs. */
final class RowUsers implements Request {
    private final String table;
    private final long key;
    private boolean requested;

    private RowUsers(String table, long key) {
        this.table = table;
        this.key = key;
    }

    /** Of the examples that have an id, are learned, and use the row. */
    static List<String> idsOf(List<SparseExample> examples, Worker<SparseExample, ?> worker, String table, long key) {
        return examples.stream()
                .filter(example -> example.isLearned() && !example.id().isEmpty())
                .filter(example -> {
                    RowUsers request = new RowUsers(table, key);
                    worker.request(List.of(example), request);
                    return request.requested;
                })
                .map(SparseExample::id)
                .toList();
    }

    @Override
    public void pull(ParameterTable from, long... keys) {
        requested |= from.name().equals(table) && LongStream.of(keys).anyMatch(pulled -> pulled == key);
    }
}
