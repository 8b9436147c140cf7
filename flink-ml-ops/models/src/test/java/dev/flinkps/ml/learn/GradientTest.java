package dev.flinkps.ml.learn;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.flinkps.ml.data.SparseExample;
import dev.flinkps.ml.internal.batch.ColumnBatch;
import dev.flinkps.ml.internal.formulas.EmbeddingFormula;
import dev.flinkps.ml.internal.formulas.Formula;
import dev.flinkps.ml.internal.formulas.HeadOutput;
import dev.flinkps.ml.internal.formulas.PassiveAggressive;
import dev.flinkps.table.ParameterTable;
import dev.flinkps.worker.Rows;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** What a formula pushes is the slope of its loss. */
class GradientTest {
    private static final float STEP = 0x1p-9f;

    /** A table with random rows. */
    private static final class Cells implements Rows {
        final List<Long> requested = new ArrayList<>();
        final Map<Long, float[]> values = new HashMap<>();
        final Map<Long, double[]> pushes = new HashMap<>();

        void request(long key, int width, Random random) {
            requested.add(key);
            float[] row = new float[width];
            IntStream.range(0, width).forEach(c -> row[c] = random.nextFloat() - 0.5f);
            values.put(key, row);
            pushes.put(key, new double[width + 24]);
        }

        @Override
        public float value(int position, int column) {
            return values.get(requested.get(position))[column];
        }

        @Override
        public void push(int position, int column, float value) {
            pushes.get(requested.get(position))[column] += value;
        }

        @Override
        public int positionOf(long key) {
            return requested.indexOf(key);
        }
    }

    /** Learns the batch, and returns its weighted loss, of which a regression lowers half. */
    private static double learn(ModelKind kind, Formula formula, List<SparseExample> batch, Cells[] rows) {
        double[][] scores = formula.open().learn(ColumnBatch.of(batch), rows, new SplittableRandom(1));
        double loss = 0;
        for (int at = 0; at < scores.length; at++) {
            SparseExample example = batch.get(at);
            if (formula instanceof EmbeddingFormula model) {
                for (HeadOutput head : model.outputs().heads()) {
                    loss += example.weight() * head.objective(scores[at], example);
                }
            } else {
                loss += example.weight() * formula.loss(scores[at], example.label()) * (kind.isRegression() ? 0.5 : 1);
            }
        }
        return loss;
    }

    /** Gives the tables that hold no weights values that leave the loss smooth, and says whether this is one. */
    private static boolean setStatistics(String table, Cells cells) {
        float[] row = Map.of(
                        "moments",
                        new float[] {3, 1},
                        "range",
                        new float[] {100, 100},
                        "counts",
                        new float[] {4},
                        "total",
                        new float[] {9})
                .get(table);
        cells.values.replaceAll((key, values) -> row == null ? values : row);
        return row != null;
    }

    static Stream<Design> smoothDesigns() {
        return Design.all().filter(design -> design.kind() != ModelKind.PA);
    }

    @ParameterizedTest
    @MethodSource("smoothDesigns")
    void gradientsMatchFiniteDifferences(Design design) {
        for (int seed = 0; seed < 6; seed++) {
            Learner learner = design.learner().withL2(0);
            check(
                    design,
                    learner.withDamping(seed % 2 == 0 && learner.canBeDamped() ? 1 : 0)
                            .formula(),
                    seed);
        }
    }

    private static void check(Design design, Formula formula, long seed) {
        ModelKind kind = design.kind();
        Random random = new Random(seed);
        List<SparseExample> batch = design.examples(4, seed).stream()
                .map(example -> example.withWeight(1.5f))
                .toList();
        List<ParameterTable> tables = formula.tables();
        Cells[] rows = Stream.generate(Cells::new).limit(tables.size()).toArray(Cells[]::new);
        List<String> names = tables.stream().map(ParameterTable::name).toList();
        formula.request(
                ColumnBatch.of(batch),
                (table, keys) -> LongStream.of(keys)
                        .forEach(key -> rows[names.indexOf(table.name())].request(key, table.width(), random)));
        List<Cells> learned = IntStream.range(0, rows.length)
                .filter(table -> !setStatistics(names.get(table), rows[table]))
                .mapToObj(table -> rows[table])
                .toList();
        double loss = learn(kind, formula, batch, rows);
        IdentityHashMap<float[], double[]> pushed = new IdentityHashMap<>();
        learned.forEach(cells -> cells.values.forEach(
                (key, row) -> pushed.put(row, cells.pushes.get(key).clone())));

        pushed.forEach((row, push) -> {
            for (int c = 0; c < row.length; c++) {
                int column = c;
                Consumer<Float> matchesAt = step -> {
                    float kept = row[column];
                    row[column] = kept + step;
                    double above = (learn(kind, formula, batch, rows) - loss) / step;
                    row[column] = kept - step;
                    double below = (loss - learn(kind, formula, batch, rows)) / step;
                    row[column] = kept;
                    // The two differ where a ReLU bends between them.
                    assertThat(push[column]).isCloseTo((above + below) / 2, within(3e-3 + Math.abs(above - below) / 2));
                };
                // Bends on both sides can shift the two alike. A shorter step stays between them, but rounds more.
                assertThat(STEP).satisfiesAnyOf(matchesAt, step -> matchesAt.accept(step / 8));
            }
        });
        assertThat(pushed.values()).anyMatch(push -> Math.abs(push[0]) > 0.05);
    }

    @Test
    void passiveAggressiveStepsAgainstTheSlopeOfItsHinge() {
        ModelKind kind = ModelKind.PA;
        Formula formula = Learner.of(kind).formula();
        List<SparseExample> batch = List.of(new SparseExample(1, new long[] {1}, new float[] {0.5f}));
        Cells[] rows = {new Cells(), new Cells()};
        rows[0].request(1, PassiveAggressive.WIDTH, new Random(1));
        rows[1].request(0, PassiveAggressive.WIDTH, new Random(2));
        double loss = learn(kind, formula, batch, rows);
        rows[0].values.get(1L)[0] += (float) Math.signum(rows[0].pushes.get(1L)[0]) * STEP;
        assertThat(learn(kind, formula, batch, rows)).isCloseTo(loss - 0.5 * STEP, within(1e-6));
    }
}
