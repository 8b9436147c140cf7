package dev.flinkps.ml.internal.training;

import dev.flinkps.ml.data.SparseExample;
import dev.flinkps.ml.internal.batch.ColumnBatch;
import java.util.ArrayDeque;
import java.util.List;

/** Keeps the column batch of each request until it is computed, and then uses its memory again. A batch that it lacks is made anew. */
final class RequestedBatches {
    /** More than a worker ever has between request and push. */
    private static final int MOST_KEPT = 4;

    private final ArrayDeque<ColumnBatch> waiting = new ArrayDeque<>();
    private final ArrayDeque<ColumnBatch> spare = new ArrayDeque<>();

    ColumnBatch request(List<SparseExample> examples) {
        ColumnBatch batch = waiting.size() == MOST_KEPT ? waiting.remove() : unused();
        waiting.add(batch.fill(examples));
        return batch;
    }

    /** The result is valid until the next call of either method. */
    @SuppressWarnings("ReferenceEquality") // The engine hands the same list to both calls.
    ColumnBatch compute(List<SparseExample> examples) {
        ColumnBatch batch = waiting.stream()
                .filter(each -> each.examples() == examples)
                .findFirst()
                .orElseGet(() -> unused().fill(examples));
        waiting.remove(batch);
        spare.add(batch);
        return batch;
    }

    private ColumnBatch unused() {
        return spare.isEmpty() ? new ColumnBatch() : spare.remove();
    }
}
