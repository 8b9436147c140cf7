package dev.flinkps.harness;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flinkps.harness.internal.sim.Sabotage;
import dev.flinkps.harness.internal.sim.SimulatedJob;
import dev.flinkps.internal.protocol.ToServer;
import dev.flinkps.internal.wire.RowBatch;
import dev.flinkps.worker.Consistency;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Plants protocol bugs, to show that the checkers can fail. */
class CheckersTest {
    private static Sabotage rewriting(Function<ToServer, List<ToServer>> rewrite) {
        return new Sabotage() {
            @Override
            public List<ToServer> onSend(ToServer message) {
                return rewrite.apply(message);
            }
        };
    }

    /** Scales the values of one push. That keeps the protocol going, so only the checker can notice. */
    private static Sabotage scalingAPush(int factor) {
        return rewriting(message -> {
            if (!(message instanceof ToServer.Push push) || push.worker() != 1 || push.round() != 3) {
                return List.of(message);
            }
            List<RowBatch> rows = push.rows().stream()
                    .map(batch -> new RowBatch(batch.keys(), batch.values().clone()))
                    .toList();
            rows.forEach(batch -> IntStream.range(0, batch.values().length).forEach(i -> batch.values()[i] *= factor));
            return List.of(new ToServer.Push(1, 3, push.examples(), push.metrics(), rows));
        });
    }

    static Stream<Arguments> bugs() {
        Sabotage noFlush = new Sabotage() {
            @Override
            public boolean flushesCache() {
                return false;
            }
        };
        Sabotage noBackPressure = new Sabotage() {
            @Override
            public boolean obeysBackPressure() {
                return false;
            }
        };
        Sabotage offByOne = rewriting(message -> List.of(
                message instanceof ToServer.Pull pull
                        ? new ToServer.Pull(
                                pull.worker(),
                                pull.clock(),
                                pull.round(),
                                Math.max(0, pull.needs() - 1),
                                pull.allKeys(),
                                pull.keys())
                        : message));
        return Stream.of(
                Arguments.of("a dropped push", scalingAPush(0), "async", Feed.DATASET, "exactly once"),
                Arguments.of("a doubled push", scalingAPush(2), "bsp", Feed.DATASET, "exactly once"),
                Arguments.of("no cache flush", noFlush, "bsp", Feed.DATASET, "exactly once"),
                Arguments.of("no barrier mark", without(ToServer.Mark.class), "bsp", Feed.STREAM, "progress"),
                Arguments.of("staleness off by one", offByOne, "ssp:2", Feed.DATASET, "staleness"),
                Arguments.of("a synchronous read one round early", offByOne, "bsp", Feed.DATASET, "staleness"),
                Arguments.of("no report of a jam", without(ToServer.Jam.class), "bsp", Feed.SHARED_STREAM, "progress"),
                Arguments.of(
                        "idle workers stay in the clock",
                        without(ToServer.Leave.class),
                        "bsp",
                        Feed.UNBOUNDED_STREAM,
                        "progress"),
                Arguments.of("no back pressure", noBackPressure, "bsp", Feed.STREAM, "bounded memory"));
    }

    private static Sabotage without(Class<?> kind) {
        return rewriting(message -> kind.isInstance(message) ? List.of() : List.of(message));
    }

    private static Optional<String> failureOf(Scenario<Long, Long> scenario, long seed, Sabotage bug) {
        try {
            new SimulatedJob<>(scenario.setup, seed, bug).runToEnd();
            return Optional.empty();
        } catch (AssertionError failure) {
            return Optional.of(failure.getMessage());
        }
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("bugs")
    void aPlantedBugIsCaughtWithin200SeedsAndReproduces(
            String name, Sabotage bug, String mode, Feed feed, String checker) {
        Scenario<Long, Long> scenario = Scenario.of(Jobs.counting(Consistency.parse(mode)), Jobs.keys(200, 120, 80))
                .withWorkers(3)
                .withFeed(feed)
                .withRandomFaults();
        long seed = LongStream.range(0, 200)
                .filter(candidate -> failureOf(scenario, candidate, bug).isPresent())
                .findFirst()
                .orElseThrow();
        String report = failureOf(scenario, seed, bug).orElseThrow();
        assertThat(report)
                .startsWith("Seed " + seed + " failed. " + checker)
                .contains("scenario.start(" + seed + "L)", "Last events:");
        assertThat(report.lines()).hasSizeLessThan(50);
        assertThat(failureOf(scenario, seed, bug)).contains(report);
        assertThat(failureOf(scenario, seed, Sabotage.NONE)).isEmpty();
    }
}
