package dev.flinkps.worker;

import dev.flinkps.data.BadInputException;
import dev.flinkps.table.ParameterTable;
import java.util.SplittableRandom;
import java.util.stream.LongStream;

/** Collects the keys of one batch. */
public interface Request {
    /**
     * Names rows to pull. The n-th key given for a table, counting from 0 over all calls, has position n in
     * {@link Rows}. A key may be given many times, and travels once.
     */
    void pull(ParameterTable table, long... keys);

    /** Pulls a whole tensor, for {@link Step#tensor}, or every row of a table of fixed size, in the order of their keys. */
    default void pullAll(ParameterTable table) {
        long rows = table.rows()
                .orElseThrow(() -> new BadInputException(
                        "Table " + table.name() + " is sparse, so it has no end. Name its keys."));
        if (rows > ParameterTable.MAX_CELLS / table.width() + 1) {
            throw new BadInputException(
                    "Table " + table.name() + " is past the limit of 1 GiB for one batch. Name its keys.");
        }
        pull(table, LongStream.range(0, rows).toArray());
    }

    /**
     * This batch's random numbers, such as for negative samples. They depend only on the plan's seed, the worker and the round. So
     * they differ between rounds and epochs, and repeat after a restore and in a replay. {@link Step#random} gives the same ones again.
     * A request that only scores is of no round, and always gets the same numbers.
     */
    default SplittableRandom random() {
        return new SplittableRandom(0);
    }
}
