package dev.flinkps.harness;

import dev.flinkps.harness.internal.junit.Sampled;
import java.util.List;
import java.util.SplittableRandom;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Looks for hangs where the end of the input meets a checkpoint, on a machine whose cores are all busy. */
class EndOfInputIT {
    @RegisterExtension
    static final FlinkCluster FLINK = new FlinkCluster();

    private static volatile boolean busy = true;

    @BeforeAll
    static void occupyEveryCore() {
        for (int core = 0; core < Runtime.getRuntime().availableProcessors(); core++) {
            new Thread(() -> {
                        while (busy) {
                            // Spins.
                        }
                    })
                    .start();
        }
    }

    @AfterAll
    static void freeTheCores() {
        busy = false;
    }

    @SeedTest(seeds = 200)
    @Sampled(oneIn = 8)
    void aShortJobWithUnevenInputEnds(long seed) throws Exception {
        SplittableRandom random = new SplittableRandom(seed);
        int hundreds = 1 + random.nextInt(12);
        int first = random.nextInt(100 * hundreds + 1);
        int second = random.nextBoolean() ? 0 : random.nextInt(100 * hundreds - first + 1);
        Scenario<Long, Long> scenario = Scenario.of(
                        Jobs.counting(Jobs.MODES.get(random.nextInt(3))),
                        Jobs.keys(first, second, 100 * hundreds - first - second))
                .withFeed(List.of(Feed.DATASET, Feed.STREAM, Feed.SHARED_STREAM).get(random.nextInt(3)))
                .withWorkers(2 + random.nextInt(2))
                .withServers(1 + random.nextInt(2))
                .withFastPull(random.nextBoolean());
        Jobs.assertCounts(FLINK.run(scenario), hundreds);
    }
}
