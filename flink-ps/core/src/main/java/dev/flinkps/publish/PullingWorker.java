package dev.flinkps.publish;

import dev.flinkps.data.BadInputException;
import dev.flinkps.table.ParameterTable;
import dev.flinkps.worker.Request;
import dev.flinkps.worker.Rows;
import dev.flinkps.worker.Step;
import dev.flinkps.worker.Worker;
import java.util.Arrays;
import java.util.List;

/** Runs a {@link Scorer} on pulled rows. */
record PullingWorker<I, P>(Scorer<I, P> scorer, List<ParameterTable> tables) implements Worker<I, P> {
    private ParameterTable table(String name) {
        for (ParameterTable table : tables) {
            if (table.name().equals(name)) {
                return table;
            }
        }
        throw new BadInputException("The scorer reads table " + name + ", which its plan does not list.");
    }

    @Override
    public void request(List<I> batch, Request request) {
        ModelView zeros = new ModelView() {
            @Override
            public float value(String name, long key, int column) {
                request.pull(table(name), key);
                return 0;
            }

            @Override
            public void read(String name, long[] keys, int columns, float[] into) {
                request.pull(table(name), keys);
                Arrays.fill(into, 0, keys.length * columns, 0);
            }
        };
        batch.forEach(input -> scorer.score(input, zeros));
    }

    @Override
    public void compute(List<I> batch, Step<P> step) {
        ModelView pulled = new ModelView() {
            @Override
            public float value(String name, long key, int column) {
                Rows rows = step.rows(table(name));
                return rows.value(rows.positionOf(key), column);
            }

            @Override
            public void read(String name, long[] keys, int columns, float[] into) {
                Rows rows = step.rows(table(name));
                float[] row = new float[columns];
                for (int i = 0; i < keys.length; i++) {
                    rows.read(rows.positionOf(keys[i]), row);
                    System.arraycopy(row, 0, into, i * columns, columns);
                }
            }
        };
        batch.forEach(input -> step.emit(scorer.score(input, pulled)));
    }
}
