package dev.flinkps.examples;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flinkps.harness.Scenario;
import dev.flinkps.harness.SeedTest;

class SharedCounterTest {
    @SeedTest(seeds = 10)
    void everyWorkerReadsWhatTheManualSays(long seed) {
        assertThat(Scenario.of(SharedCounter.plan())
                        .withWorkers(3)
                        .withRandomFaults()
                        .start(seed)
                        .run()
                        .outputs())
                .hasSize(3)
                .containsOnly("[61.0, 62.0, 63.0]");
    }
}
