package dev.flinkps.publish;

import dev.flinkps.data.BadInputException;
import dev.flinkps.table.ParameterTable;
import dev.flinkps.worker.Request;
import dev.flinkps.worker.Rows;
import dev.flinkps.worker.Step;
import dev.flinkps.worker.Worker;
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
        for (I input : batch) {
            scorer.score(input, (name, key, column) -> {
                request.pull(table(name), key);
                return 0;
            });
        }
    }

    @Override
    public void compute(List<I> batch, Step<P> step) {
        for (I input : batch) {
            step.emit(scorer.score(input, (name, key, column) -> {
                Rows rows = step.rows(table(name));
                return rows.value(rows.positionOf(key), column);
            }));
        }
    }
}
