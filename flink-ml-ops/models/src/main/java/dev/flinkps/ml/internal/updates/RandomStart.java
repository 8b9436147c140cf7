package dev.flinkps.ml.internal.updates;

import dev.flinkps.update.StoredRow;
import dev.flinkps.update.UpdateFunction;
import java.util.SplittableRandom;

/**
 * Gives an embedding its random values at its first push. Until then it is zero, as it is for a reader that lacks the key. So a net
 * meets in training just what an unseen, a rare or an evicted id gives it later.
 *
 * @param first the embedding's first column
 * @param spread the deviation of the values
 */
public record RandomStart(@Override UpdateFunction optimizer, int first, double spread, long seed)
        implements AroundOptimizer {
    @Override
    public void update(StoredRow row) {
        int column = first;
        while (column < row.width() && row.value(column) == 0) {
            column++;
        }
        if (column == row.width()) {
            SplittableRandom random = new SplittableRandom(new SplittableRandom(seed).nextLong() ^ row.key()).split();
            for (int c = first; c < row.width(); c++) {
                row.setValue(c, (float) (spread * Math.sqrt(3) * (2 * random.nextDouble() - 1)));
            }
            optimizer.initializeSlots(row);
        }
        optimizer.update(row);
    }

    @Override
    public int extraColumns() {
        return optimizer instanceof DampedEmbeddings ? optimizer.extraColumns() : 0;
    }
}
