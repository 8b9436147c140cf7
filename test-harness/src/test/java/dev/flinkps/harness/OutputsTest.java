package dev.flinkps.harness;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.flinkps.worker.Request;
import dev.flinkps.worker.Step;
import dev.flinkps.worker.TrainingPlan;
import dev.flinkps.worker.Worker;
import java.util.List;
import org.junit.jupiter.api.Test;

class OutputsTest {
    private static final class Reusing implements Worker<Long, long[]> {
        private static final long serialVersionUID = 1L;
        private final long[] output = new long[1];

        @Override
        public void request(List<Long> batch, Request request) {}

        @Override
        public void compute(List<Long> batch, Step<long[]> step) {
            output[0] = step.round();
            step.emit(output);
        }
    }

    private record Nothing() implements Worker<Long, Long> {
        @Override
        public void request(List<Long> batch, Request request) {}

        @Override
        public void compute(List<Long> batch, Step<Long> step) {
            step.emit(null);
        }
    }

    private static <O> Outcome<O> simulate(Worker<Long, O> worker) {
        return Scenario.of(TrainingPlan.of(worker, Jobs.COUNTS).withBatchSize(1), Jobs.ones(3))
                .withWorkers(1)
                .start(1)
                .run();
    }

    @Test
    void anObjectThatIsReusedGivesEachOfItsValuesAsOnFlink() {
        assertThat(simulate(new Reusing()).outputs()).map(output -> output[0]).containsExactly(0L, 1L, 2L);
    }

    @Test
    void nullIsNoOutput() {
        assertThatThrownBy(() -> simulate(new Nothing())).hasStackTraceContaining("emitted null");
    }
}
