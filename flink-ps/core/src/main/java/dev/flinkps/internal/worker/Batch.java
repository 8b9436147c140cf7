package dev.flinkps.internal.worker;

import dev.flinkps.data.BadInputException;
import dev.flinkps.internal.hash.KeyHash;
import dev.flinkps.internal.placement.Sharding;
import dev.flinkps.internal.wire.RowBatch;
import dev.flinkps.metric.Epoch;
import dev.flinkps.metric.MetricRecorder;
import dev.flinkps.metric.Metrics;
import dev.flinkps.table.ParameterTable;
import dev.flinkps.worker.Request;
import dev.flinkps.worker.Rows;
import dev.flinkps.worker.Step;
import dev.flinkps.worker.TrainingPlan;
import dev.flinkps.worker.Worker;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;

/** One round of one worker, from its request to its push. Reused from round to round. */
public final class Batch<I> {
    /** Takes what {@link Step#emit} and {@link Step#emitFor} are given. */
    public interface Outputs<O> {
        void emit(O output);

        default void emitFor(int example, O output) {
            emit(output);
        }
    }

    private final List<BatchRows> tables = new ArrayList<>();
    private final Map<String, BatchRows> byName = new HashMap<>();
    private final int servers;
    private final long seed;
    private List<I> examples = List.of();
    private long round;
    private int missingReplies;

    public Batch(TrainingPlan<I, ?> plan, int worker, Sharding sharding) {
        servers = sharding.servers();
        seed = KeyHash.mix(KeyHash.mix(plan.seed()) + worker);
        for (ParameterTable table : plan.tables()) {
            BatchRows rows = new BatchRows(table, sharding);
            tables.add(rows);
            byName.put(table.name(), rows);
        }
    }

    private BatchRows rowsOf(ParameterTable table) {
        BatchRows rows = byName.get(table.name());
        if (rows == null) {
            throw new BadInputException(
                    "The worker uses table " + table.name() + ", which its TrainingPlan does not list.");
        }
        return rows;
    }

    /** Asks the worker for the keys of these examples. */
    public void request(Worker<I, ?> worker, List<I> examples, long round) {
        this.examples = Collections.unmodifiableList(examples);
        this.round = round;
        missingReplies = servers;
        tables.forEach(BatchRows::clear);
        SplittableRandom random = random();
        worker.request(this.examples, new Request() {
            @Override
            public void pull(ParameterTable table, long... keys) {
                rowsOf(table).request(keys);
            }

            @Override
            public SplittableRandom random() {
                return random;
            }
        });
        tables.forEach(BatchRows::closeRequest);
    }

    private SplittableRandom random() {
        return new SplittableRandom(KeyHash.mix(seed + round));
    }

    public List<I> examples() {
        return examples;
    }

    public long round() {
        return round;
    }

    /** The distinct keys that it pulls from all servers. */
    public long keyCount() {
        return tables.stream().mapToLong(BatchRows::pulledRows).sum();
    }

    public List<long[]> keysFor(int server) {
        return tables.stream().map(rows -> rows.keysFor(server)).toList();
    }

    public void receive(int server, List<float[]> values) {
        for (int table = 0; table < tables.size(); table++) {
            tables.get(table).receive(server, values.get(table));
        }
        missingReplies--;
    }

    public boolean hasAllReplies() {
        return missingReplies == 0;
    }

    /** Has the worker turn the values into pushes. */
    public <O> void compute(Worker<I, O> worker, Passes passes, Outputs<O> outputs, MetricRecorder metrics) {
        SplittableRandom random = random();
        worker.compute(examples, new Step<>() {
            @Override
            public SplittableRandom random() {
                return random;
            }

            @Override
            public Rows rows(ParameterTable table) {
                return rowsOf(table);
            }

            @Override
            public void emit(O output) {
                outputs.emit(output);
            }

            @Override
            public void emitFor(int example, O output) {
                if (example < 0 || example >= examples.size()) {
                    throw new BadInputException("The worker emits for example " + example
                            + ", but its batch has only the examples 0 to " + (examples.size() - 1) + ".");
                }
                outputs.emitFor(example, output);
            }

            @Override
            public long round() {
                return round;
            }

            @Override
            public int epoch() {
                return passes.number();
            }

            @Override
            public List<Epoch> recentEpochs() {
                return passes.ended();
            }

            @Override
            public boolean isClosingPass() {
                return passes.isClosing();
            }

            @Override
            public void record(String name, double sum, long count) {
                metrics.record(name, sum, count);
            }
        });
        for (BatchRows rows : tables) {
            int dropped = rows.dropNonFinite(round);
            metrics.record(Metrics.BYTES_MOVED, (double) rows.bytesMoved(), 0);
            if (dropped > 0) {
                metrics.record(Metrics.SKIPPED_PUSHES, dropped, dropped);
            }
        }
    }

    public List<RowBatch> pushFor(int server) {
        return tables.stream().map(rows -> rows.pushFor(server)).toList();
    }
}
