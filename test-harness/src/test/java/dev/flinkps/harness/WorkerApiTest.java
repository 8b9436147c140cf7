package dev.flinkps.harness;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.flinkps.data.Codec;
import dev.flinkps.data.Dataset;
import dev.flinkps.table.Initializer;
import dev.flinkps.table.ParameterTable;
import dev.flinkps.worker.Request;
import dev.flinkps.worker.Rows;
import dev.flinkps.worker.Step;
import dev.flinkps.worker.Tensor;
import dev.flinkps.worker.TrainingPlan;
import dev.flinkps.worker.Worker;
import dev.flinkps.worker.WorkerContext;
import java.util.Collections;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class WorkerApiTest {
    private static final ParameterTable DRAWN = ParameterTable.sparse("drawn", 1);

    /** Two blocks, of which the second has padding. */
    private static final ParameterTable MATRIX = ParameterTable.dense("matrix", 3, 5463);

    private static final Dataset<Long> DATA =
            Dataset.of(Codec.longs(), Collections.nCopies(2, Collections.nCopies(5, 7L)));
    private static final AtomicInteger OPEN = new AtomicInteger();

    /** Pulls a random key, and pushes to the one that it draws again. */
    private record Drawing() implements Worker<Long, Void> {
        @Override
        public void open(WorkerContext context) {
            OPEN.incrementAndGet();
        }

        @Override
        public void request(List<Long> batch, Request request) {
            request.pull(DRAWN, request.random().nextLong(), request.random().nextLong());
        }

        @Override
        public void compute(List<Long> batch, Step<Void> step) {
            Rows rows = step.rows(DRAWN);
            step.random()
                    .longs(2)
                    .map(rows::positionOf)
                    .forEach(position -> rows.push((int) position, 0, 1 + rows.value((int) position, 0)));
        }

        @Override
        public void close() {
            OPEN.decrementAndGet();
        }
    }

    @SeedTest
    void randomNumbersDifferByWorkerRoundAndEpochAndRepeatAfterARestore(long seed) {
        TrainingPlan<Long, Void> plan =
                TrainingPlan.of(new Drawing(), DRAWN).withBatchSize(1).withEpochs(3);
        Outcome<Void> calm = Scenario.of(plan, DATA).start(0).run();
        assertThat(calm.rows("drawn")).hasSize(2 * 10 * 3);
        assertThat(Scenario.of(plan, DATA).withRandomFaults().start(seed).run().modelSha256())
                .isEqualTo(calm.modelSha256());
        assertThat(Scenario.of(plan.withSeed(1), DATA).start(0).run().modelSha256())
                .isNotEqualTo(calm.modelSha256());
        assertThat(OPEN).as("workers that were opened and not closed").hasValue(0);
    }

    /** Adds one to the last cell of row 2, and emits what it was. */
    private record Incrementing(int rowsPushed) implements Worker<Long, Float> {
        @Override
        public void request(List<Long> batch, Request request) {
            request.pullAll(MATRIX);
        }

        @Override
        public void compute(List<Long> batch, Step<Float> step) {
            Tensor tensor = step.tensor(MATRIX);
            assertThat(tensor.values()).hasSize(3 * 5463).endsWith(tensor.matrix()[2]);
            step.emit(tensor.matrix()[2][5462]);
            float[][] pushed = new float[rowsPushed][5463];
            pushed[rowsPushed - 1][5462] = 1;
            tensor.push(pushed);
        }
    }

    @Test
    void aTensorIsReadAndPushedByItsOwnShape() {
        assertThat(Scenario.of(TrainingPlan.of(new Incrementing(3), MATRIX).withBatchSize(2), DATA)
                        .start(0)
                        .run()
                        .outputs())
                .containsExactlyInAnyOrder(0f, 0f, 2f, 2f, 4f, 4f);
        assertThatThrownBy(() -> Scenario.of(TrainingPlan.of(new Incrementing(2), MATRIX), DATA)
                        .start(0)
                        .run())
                .hasStackTraceContaining("has shape [3, 5463], but the push has 2 rows of 5463");
    }

    private static double variance(Initializer initializer) {
        SplittableRandom random = new SplittableRandom(1);
        return IntStream.range(0, 50_000)
                .mapToDouble(i -> Math.pow(initializer.value(0, 0, random.nextLong()), 2))
                .average()
                .orElseThrow();
    }

    @Test
    void xavierAndHeHaveTheirVariances() {
        assertThat(variance(Initializer.xavier(30, 10))).isCloseTo(2.0 / 40, within(0.002));
        assertThat(variance(Initializer.he(50))).isCloseTo(2.0 / 50, within(0.002));
    }
}
