package dev.flinkps.flink.internal.jointraining;

import static java.util.Objects.requireNonNull;

import dev.flinkps.data.Dataset;
import dev.flinkps.flink.internal.JoinBlock;
import dev.flinkps.flink.internal.job.LoopSettings;
import dev.flinkps.flink.internal.task.Fatal;
import dev.flinkps.flink.internal.task.Parallelism;
import dev.flinkps.internal.data.MetricTally;
import dev.flinkps.internal.data.ShareReader;
import dev.flinkps.internal.placement.Sharding;
import dev.flinkps.internal.wire.RowBatch;
import dev.flinkps.metric.Metrics;
import dev.flinkps.table.ParameterTable;
import dev.flinkps.worker.JoinPlan;
import it.unimi.dsi.fastutil.floats.FloatArrayList;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.stream.Stream;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.jspecify.annotations.Nullable;

/**
 * Holds a share of the data, cut into the blocks of the model, and joins each block of weights with it as it passes.
 * The products are reduced by example into margins, and then by key into gradients.
 *
 * <p>It has no state: after a restore it reads its share again. An iteration's gradients all leave in one call, so every
 * owner sees them on the same side of a barrier.
 */
public final class JoinPartition<I> extends AbstractStreamOperator<JoinBlock>
        implements OneInputStreamOperator<JoinBlock, JoinBlock> {
    private static final long serialVersionUID = 1L;

    private final Dataset<I> dataset;
    private final JoinPlan<I> plan;
    private final int blocks;
    private final int owners;
    private final int partitions;
    private final HashMap<Integer, String> tokenOfHead = new HashMap<>();
    private transient @Nullable Loaded loaded;

    public JoinPartition(Dataset<I> dataset, JoinPlan<I> plan, LoopSettings settings) {
        this.dataset = dataset;
        this.plan = plan;
        blocks = settings.shards;
        owners = settings.servers;
        partitions = settings.workers;
    }

    @Override
    public void open() {
        Parallelism.requirePlanned(getRuntimeContext(), partitions, JoinOwner.PURPOSE);
    }

    @Override
    public void processElement(StreamRecord<JoinBlock> record) {
        // Weights come only after the owners have heard from every partition.
        Fatal.ifBadInput(() -> {
            if (record.getValue().kind() != JoinBlock.Kind.START) {
                requireNonNull(loaded).join(record.getValue());
                return;
            }
            tokenOfHead.put(record.getValue().block(), record.getValue().headToken());
            if (tokenOfHead.size() == owners) {
                loaded = new Loaded();
                loaded.load();
            }
        });
    }

    private final class Loaded implements JoinPlan.Parts {
        private final int index = getRuntimeContext().getTaskInfo().getIndexOfThisSubtask();
        private final Sharding sharding = new Sharding(blocks, owners);
        private final List<ParameterTable> tables = List.of(plan.weights(), plan.bias());
        private final Sharding ofWeights = sharding.of(plan.weights());
        private final int biasBlock = sharding.of(plan.bias()).shardOf(0);
        private final List<List<JoinColumns>> columns = Stream.generate(
                        () -> List.of(new JoinColumns(), new JoinColumns()))
                .limit(blocks)
                .toList();
        private final FloatArrayList labels = new FloatArrayList();
        private final FloatArrayList weights = new FloatArrayList();
        private final MetricTally ofReading = new MetricTally();
        private final MetricTally metrics = new MetricTally();

        /** For each owner, whose blocks come in a fixed order. One sum for all would depend on who is faster. */
        private double[][] margins = {};

        private int joined;

        void load() {
            try (ShareReader<I> share = new ShareReader<>(dataset, ofReading)) {
                share.addShare(index, getRuntimeContext().getTaskInfo().getNumberOfParallelSubtasks(), 0);
                for (I example = share.next(); example != null; example = share.next()) {
                    plan.split(example, this);
                }
            }
            margins = new double[owners][labels.size()];
            for (int block = 0; block < blocks; block++) {
                List<RowBatch> keys = columns.get(block).stream()
                        .map(part -> new RowBatch(part.close(), new float[0]))
                        .toList();
                String token = requireNonNull(tokenOfHead.get(sharding.serverOfShard(block)));
                JoinBlock demand = JoinBlock.routing(JoinBlock.Kind.KEYS, index, block, keys, token);
                count(demand);
                output.collect(new StreamRecord<>(demand));
            }
        }

        private void count(JoinBlock message) {
            metrics.record(Metrics.BYTES_MOVED, (double) message.bytes(), 0);
        }

        @Override
        public void target(float label, float weight) {
            columns.get(biasBlock).get(1).add(labels.size(), 0, 1);
            labels.add(label);
            weights.add(weight);
        }

        @Override
        public void feature(long key, float value) {
            tables.get(0).checkKey(key);
            columns.get(ofWeights.shardOf(key)).get(0).add(labels.size() - 1, key, value);
        }

        void join(JoinBlock block) {
            count(block);
            for (int table = 0; table < tables.size(); table++) {
                JoinColumns part = columns.get(block.block()).get(table);
                if (block.kind() == JoinBlock.Kind.KEYS) {
                    part.widenTo(block.rows().get(table).keys());
                } else {
                    part.addToMargins(block.rows().get(table).values(), margins[sharding.serverOfShard(block.block())]);
                }
            }
            if (block.kind() == JoinBlock.Kind.WEIGHTS && ++joined == blocks) {
                joined = 0;
                sendGradients(block.iteration(), slopes());
            }
        }

        private float[] slopes() {
            float[] slopes = new float[labels.size()];
            for (int example = 0; example < slopes.length; example++) {
                double margin = 0;
                for (double[] ofOwner : margins) {
                    margin += ofOwner[example];
                    ofOwner[example] = 0;
                }
                slopes[example] = plan.slope(labels.getFloat(example), weights.getFloat(example), margin, metrics);
            }
            return slopes;
        }

        private void sendGradients(long iteration, float[] slopes) {
            metrics.record(ofReading.peek());
            float labelSize = (float) Math.sqrt(
                    labels.doubleStream().map(label -> label * label).average().orElse(0));
            // Block 0 goes last, since it carries the count of the bytes.
            for (int block = blocks - 1; block >= 0; block--) {
                List<RowBatch> rows = new ArrayList<>();
                for (int table = 0; table < tables.size(); table++) {
                    rows.add(RowBatch.forPulledKeys(columns.get(block)
                            .get(table)
                            .gradient(
                                    slopes,
                                    labelSize,
                                    plan,
                                    tables.get(table).update().extraColumns())));
                }
                JoinBlock gradient = new JoinBlock(JoinBlock.Kind.GRADIENT, index, block, iteration, rows);
                count(gradient);
                output.collect(new StreamRecord<>(
                        block > 0
                                ? gradient
                                : new JoinBlock(
                                        gradient.kind(),
                                        index,
                                        block,
                                        iteration,
                                        rows,
                                        slopes.length,
                                        metrics.drain(),
                                        "")));
            }
        }
    }
}
