package dev.flinkps.ml.internal.training;

import dev.flinkps.ml.internal.batch.ColumnBatch;
import dev.flinkps.worker.Rows;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * By field, how many examples of a batch have a value, and how many of those values the model has not learned yet.
 *
 * @param unknown empty if the model's rows do not show that
 */
public record ColumnCounts(int rows, int[] present, int[] unknown) {
    /** In a wider table, the first fields stand for all. */
    public static final int MOST_FIELDS = 500;

    public static final ColumnCounts NONE = new ColumnCounts(0, new int[0], new int[0]);

    /** The rows are those of the batch's features, or null. */
    static ColumnCounts of(ColumnBatch batch, @Nullable Rows features, int width) {
        float[] ones = new float[ColumnBatch.TERMS * batch.rows()];
        Arrays.fill(ones, 1);
        float[] uses = batch.sumByCell(ones);
        int fields = Math.min(
                MOST_FIELDS,
                IntStream.range(0, batch.cells()).map(batch::field).max().orElse(-1) + 1);
        ColumnCounts counts = new ColumnCounts(batch.rows(), new int[fields], new int[features == null ? 0 : fields]);
        for (int cell = 0; cell < batch.cells(); cell++) {
            int field = batch.field(cell);
            if (field < fields && batch.start(cell) < batch.start(cell + 1)) {
                counts.present[field] += (int) uses[ColumnBatch.TERMS * cell];
                if (features != null && isZeros(features, batch.start(cell), width)) {
                    counts.unknown[field] += (int) uses[ColumnBatch.TERMS * cell];
                }
            }
        }
        return counts;
    }

    private static boolean isZeros(Rows rows, int position, int width) {
        for (int column = 0; column < width; column++) {
            if (rows.value(position, column) != 0) {
                return false;
            }
        }
        return true;
    }
}
