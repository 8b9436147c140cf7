package dev.flinkps.ml.learn;

import dev.flinkps.ml.data.RecordFormat;
import dev.flinkps.ml.internal.parser.Roles;
import dev.flinkps.ml.internal.table.Column;
import dev.flinkps.ml.internal.training.ColumnCounts;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.flink.api.common.functions.FlatMapFunction;
import org.apache.flink.api.common.typeinfo.PrimitiveArrayTypeInfo;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.metrics.MetricGroup;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.util.Collector;

/** For the library's own jobs: each column's share of missing and of unknown values among the latest examples, as metrics and in the accumulators. */
public final class ColumnHealth {
    private static final String NAME = "health of the columns";

    /**
     * Those of one column.
     *
     * @param usuallyMissing the share that training's first records lacked, or NaN if that was over a tenth
     * @param unknown of the values that are there. NaN for a column without names
     */
    public record Shares(String column, double missing, double usuallyMissing, double unknown) {
        /** Whether most examples lack a column that training nearly always had. */
        public boolean hasVanished() {
            return usuallyMissing < 0.5 && missing > 0.5 + usuallyMissing / 2;
        }
    }

    private record Watched(int field, String name, boolean hasNames, double usuallyMissing) implements Serializable {}

    private final List<Watched> columns;

    private ColumnHealth(List<Watched> columns) {
        this.columns = columns;
    }

    /** Adds a task that looks at about the last {@code window} of the examples that the workers count. It has no state. */
    public static ColumnHealth of(DataStream<ScoredBatch> scores, RecordFormat format, int window) {
        List<Column> schema = Roles.of(format.unwrap()).schema().columns();
        List<Watched> columns = IntStream.range(0, Math.min(schema.size(), ColumnCounts.MOST_FIELDS))
                .filter(field -> schema.get(field).kind().isFeature())
                .mapToObj(field -> {
                    Column column = schema.get(field);
                    // A number gives no feature where it is raw and 0, and an empty history gives none either.
                    boolean isUsual = column.isUsual()
                            && !column.kind().isList()
                            && !(format.settings().getOrDefault("numbers", "").equals("raw")
                                    && !column.kind().hasNames());
                    return new Watched(
                            field, column.name(), column.kind().hasNames(), isUsual ? 1 - column.usual() : Double.NaN);
                })
                .toList();
        if (!columns.isEmpty()) {
            var unused = scores.flatMap(
                            new Picking(),
                            Types.<int[]>OBJECT_ARRAY(PrimitiveArrayTypeInfo.INT_PRIMITIVE_ARRAY_TYPE_INFO))
                    .name("pick the columns' counts")
                    .uid("health/pick")
                    .setParallelism(scores.getParallelism())
                    .transform("columns", Types.VOID, new Operator(columns, window))
                    .uid("health/columns")
                    .forceNonParallel()
                    .disableChaining();
        }
        return new ColumnHealth(columns);
    }

    /** None until enough examples have been counted. */
    public List<Shares> read(Map<String, Object> accumulators) {
        double[] flat = (double[]) accumulators.getOrDefault(NAME, new double[0]);
        return IntStream.range(0, flat.length / 2)
                .mapToObj(at -> new Shares(
                        columns.get(at).name, flat[2 * at], columns.get(at).usuallyMissing, flat[2 * at + 1]))
                .toList();
    }

    private record Picking() implements FlatMapFunction<ScoredBatch, int[][]> {
        @Override
        public void flatMap(ScoredBatch batch, Collector<int[][]> out) {
            if (batch.columns().rows() > 0) {
                out.collect(new int[][] {
                    {batch.columns().rows()},
                    batch.columns().present(),
                    batch.columns().unknown()
                });
            }
        }
    }

    private static final class Operator extends AbstractStreamOperator<Void>
            implements OneInputStreamOperator<int[][], Void> {
        private static final long serialVersionUID = 1L;
        private static final int FEWEST_ROWS = 50;

        private final ArrayList<Watched> columns;
        private final int window;
        private final ScoreWindowOperator.Latest shown = new ScoreWindowOperator.Latest();
        /** Sums in which older examples count less and less. */
        private final double[] present;

        private final double[] unknown;
        private double rows;

        Operator(List<Watched> columns, int window) {
            this.columns = new ArrayList<>(columns);
            this.window = Math.max(window, 2 * FEWEST_ROWS);
            present = new double[columns.size()];
            unknown = new double[columns.size()];
        }

        @Override
        public void open() {
            getRuntimeContext().addAccumulator(NAME, shown);
            for (int at = 0; at < columns.size(); at++) {
                Watched column = columns.get(at);
                MetricGroup group = getMetricGroup().addGroup("ps").addGroup("column", column.name);
                gauge(group, "missingShare", 2 * at);
                if (column.hasNames) {
                    gauge(group, "unknownShare", 2 * at + 1);
                }
                if (!Double.isNaN(column.usuallyMissing)) {
                    group.gauge("usualMissingShare", column::usuallyMissing);
                }
            }
        }

        private void gauge(MetricGroup group, String name, int at) {
            group.gauge(name, () -> {
                double[] all = shown.getLocalValue();
                return at < all.length ? all[at] : Double.NaN;
            });
        }

        @Override
        public void processElement(StreamRecord<int[][]> record) {
            int[][] counts = record.getValue();
            double kept = Math.exp(-(double) counts[0][0] / window);
            rows = kept * rows + counts[0][0];
            double[] shares = new double[2 * columns.size()];
            for (int at = 0; at < columns.size(); at++) {
                int field = columns.get(at).field;
                present[at] = kept * present[at] + (field < counts[1].length ? counts[1][field] : 0);
                unknown[at] = kept * unknown[at] + (field < counts[2].length ? counts[2][field] : 0);
                shares[2 * at] = Math.max(0, 1 - present[at] / rows);
                shares[2 * at + 1] = columns.get(at).hasNames && counts[2].length > 0 && present[at] >= 1
                        ? unknown[at] / present[at]
                        : Double.NaN;
            }
            if (rows >= FEWEST_ROWS) {
                shown.add(shares);
            }
        }
    }
}
