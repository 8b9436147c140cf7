package dev.flinkps.ml.learn;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.flinkps.ml.data.Ratings;
import dev.flinkps.ml.data.SparseExample;
import dev.flinkps.worker.Rows;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.jqwik.api.Assume;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

/** What a formula pushes is the slope of its loss. */
class GradientTest {
    private static final class Cells implements Rows {
        final float[][] values = new float[3][8];
        final double[][] pushes = new double[3][12];

        @Override
        public float value(int position, int column) {
            return values[position][column];
        }

        @Override
        public void push(int position, int column, float value) {
            pushes[position][column] += value;
        }

        @Override
        public int positionOf(long key) {
            throw new UnsupportedOperationException();
        }
    }

    private static double loss(Formula formula, SparseExample example, Cells[] rows) {
        double[] scores = new double[formula.scores()];
        formula.score(example, rows, 0, scores);
        return example.weight() * formula.loss(scores, example.label());
    }

    @Property(seed = "1", tries = 200)
    void gradientsMatchFiniteDifferences(@ForAll ModelKind kind, @ForAll boolean damped, @ForAll long seed) {
        Assume.that(kind != ModelKind.PA);
        Random random = new Random(seed);
        Learner learner = Learner.of(kind).withRank(3).withClasses(4).withL2(0);
        Formula formula =
                learner.withDamping(damped && learner.canBeDamped() ? 1 : 0).formula();
        Cells[] rows =
                Stream.generate(Cells::new).limit(formula.tables().size()).toArray(Cells[]::new);
        for (Cells table : rows) {
            for (float[] row : table.values) {
                IntStream.range(0, row.length).forEach(c -> row[c] = random.nextFloat() - 0.5f);
            }
        }
        if (kind == ModelKind.MF) {
            rows[2].values[0] = new float[] {3, 1};
            rows[3].values[0] = new float[] {100, 100};
        }
        float label = random.nextInt(kind.isBinary() ? 2 : 4);
        SparseExample example = (kind == ModelKind.MF
                        ? Ratings.of("a", "b", label)
                        : new SparseExample(label, new long[] {1, 2, 3}, new float[] {1.5f, -2, 0.25f}))
                .withWeight(2.5f);
        double[] scores = new double[formula.scores()];
        formula.score(example, rows, 0, scores);
        formula.learn(example, rows, 0, scores, 1);

        for (int table = 0; table < 2; table++) {
            for (int position = 0; position < 3; position++) {
                for (int c = 0; c < formula.tables().get(table).width(); c++) {
                    float[] row = rows[table].values[position];
                    float kept = row[c];
                    row[c] = kept + 0x1p-8f;
                    double above = loss(formula, example, rows);
                    row[c] = kept - 0x1p-8f;
                    double slope = (above - loss(formula, example, rows)) / 0x1p-7;
                    row[c] = kept;
                    assertThat(rows[table].pushes[position][c])
                            .isCloseTo(kind.isRegression() ? slope / 2 : slope, within(1e-3));
                }
            }
        }
    }
}
