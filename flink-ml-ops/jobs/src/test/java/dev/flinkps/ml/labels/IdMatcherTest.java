package dev.flinkps.ml.labels;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flinkps.data.Codecs;
import dev.flinkps.ml.data.SparseExample;
import dev.flinkps.ml.internal.queue.Room;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class IdMatcherTest {
    private static final long WINDOW = 1000;

    private static final JoinRules RULES = new JoinRules(WINDOW, 10 * WINDOW, 1, 1);

    private record Event(boolean isClick, String id, long time, long arrival) {}

    @Test
    void anyOrderWithinTheWatermarksGivesTheOfflineJoin() throws IOException {
        for (int seed = 0; seed < 50; seed++) {
            Random random = new Random(seed);
            List<Event> events = new ArrayList<>();
            Map<String, Float> expected = new TreeMap<>();
            int late = 0;
            int unmatched = 0;
            for (int i = 0; i < 400; i++) {
                String id = "i" + i;
                long time = 20L * i;
                boolean shown = random.nextInt(10) > 0;
                long delay = random.nextBoolean() ? random.nextInt(2500) - 100 : Long.MAX_VALUE;
                for (int copy = random.nextInt(3); copy >= 0; copy--) {
                    if (shown) {
                        events.add(new Event(false, id, time + 7L * copy, time + 7L * copy + random.nextInt(300)));
                    }
                    if (delay < Long.MAX_VALUE) {
                        events.add(new Event(
                                true, id, time + delay + 9L * copy, time + delay + 9L * copy + random.nextInt(300)));
                    }
                }
                if (shown) {
                    expected.put(id, delay <= WINDOW ? 1f : 0f);
                }
                late += shown && delay > WINDOW && delay < Long.MAX_VALUE ? 1 : 0;
                unmatched += !shown && delay < Long.MAX_VALUE ? 1 : 0;
            }
            events.sort(Comparator.comparingLong(Event::arrival));
            SimulatedJoin join = new SimulatedJoin(RULES);
            for (Event event : events) {
                join.passes(event.arrival - 301);
                var unused = event.isClick ? join.label(event.id, 1, event.time) : join.show(event.id, event.time);
            }
            join.passes(100 * WINDOW);

            assertThat(join.learned()).as("seed " + seed).isEqualTo(expected);
            assertThat(join.count(JoinCount.LATE_LABELS)).isEqualTo(late);
            assertThat(join.count(JoinCount.UNMATCHED_LABELS)).isEqualTo(unmatched);
            assertThat(join.letters).hasSize(late + unmatched);
            assertThat(join.checkpoint().state).isEmpty();
        }
    }

    private static SparseExample drawn(Random random, String id) {
        long[] keys = {random.nextInt(3), -1, 7, Long.MIN_VALUE};
        float[] values = {1, random.nextFloat(), -0f, 1};
        int[] fields =
                random.nextBoolean() ? new int[0] : random.ints(4, 0, 300).toArray();
        SparseExample example =
                new SparseExample(Float.NaN, keys, values, fields).withId(id).withWeight(random.nextInt(3));
        return random.nextInt(10) == 0 ? example.asHeldOut() : example;
    }

    private static List<String> described(List<Closed> closed) {
        return closed.stream()
                .map(each -> each.time() + " " + Arrays.toString(Codecs.encode(SparseExample.CODEC, each.example())))
                .sorted()
                .toList();
    }

    @Test
    void anyRecordsCheckpointsAndRescalingGiveWhatThePlainRulesDo() throws IOException {
        for (int seed = 0; seed < 60; seed++) {
            Random random = new Random(seed);
            long memory = (2 + random.nextInt(4)) * WINDOW;
            SimulatedJoin join = new SimulatedJoin(new JoinRules(WINDOW, memory, 1, 1));
            PlainJoin plain = new PlainJoin(WINDOW, memory);
            int ids = 5 + random.nextInt(400);
            int grain = 1 + 250 * random.nextInt(3);
            int clockStep = random.nextInt(4) * 200;
            long clock = 0;
            for (int event = 0; event < 1000; event++) {
                String id = "i" + random.nextInt(ids);
                long time = (clock + random.nextInt(5000) - 2500) / grain * grain;
                int dice = random.nextInt(100);
                if (dice < 50) {
                    SparseExample impression = drawn(random, id);
                    join.show(impression, time);
                    plain.show(impression, time);
                } else if (dice < 88) {
                    int value = random.nextInt(3);
                    join.label(id, value, time);
                    plain.label(id, value, time);
                } else if (dice < 96) {
                    clock += random.nextInt(clockStep + 1);
                    join.passes(clock, random.nextInt(30));
                    plain.passes(clock);
                } else if (dice < 98) {
                    join.checkpoint();
                } else {
                    join.restart(1 << random.nextInt(3), Long.MAX_VALUE);
                }
            }
            join.passes(Long.MAX_VALUE);
            plain.passes(Long.MAX_VALUE);

            String as = "seed " + seed;
            assertThat(described(join.closed)).as(as).isEqualTo(described(plain.closed));
            assertThat(join.letters.stream()
                            .map(letter ->
                                    letter.origin() + " " + letter.reason().replaceAll(":.*", ""))
                            .sorted()
                            .toList())
                    .as(as)
                    .isEqualTo(plain.letters.stream().sorted().toList());
            assertThat(join.progress.counts.stored()).as(as).isEqualTo(plain.counts.stored());
            assertThat(join.tally.clashes).as(as).isEqualTo(plain.clashes);
            assertThat(join.tally.clicks)
                    .as(as)
                    .isEqualTo(plain.closed.stream()
                            .filter(each -> each.example().label() != 0)
                            .count());
            assertThat(join.checkpoint().state).as(as).isEmpty();
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 7, 1_000_000})
    void examplesLeaveByTimeAndIdWhateverTheirArrivalAndTheRestores(int times) throws IOException {
        Random random = new Random(times);
        List<Event> shown = new ArrayList<>();
        for (int id = 1000; id < 6000; id++) {
            shown.add(new Event(false, "i" + id, random.nextInt(times), random.nextLong()));
        }
        SimulatedJoin join = new SimulatedJoin(RULES);
        for (Event event :
                shown.stream().sorted(Comparator.comparingLong(Event::arrival)).toList()) {
            join.show(event.id, event.time);
        }
        while (join.closed.size() < shown.size()) {
            join.passes(Long.MAX_VALUE, 700).restart(1, 0);
        }

        shown.sort(Comparator.comparingLong(Event::time));
        assertThat(join.closed.stream().map(each -> each.example().id()).toList())
                .isEqualTo(shown.stream().map(Event::id).toList());
    }

    @Test
    void aNewIdHardlyEverCostsARead() throws IOException {
        SimulatedJoin join = new SimulatedJoin(RULES);
        join.start(1, new Room(1 << 24, 1 << 20, 0, 1 << 14));
        for (int id = 0; id < 10_000; id++) {
            join.show("old" + id, id);
        }
        join.checkpoint().reads = 0;
        for (int id = 0; id < 10_000; id++) {
            join.show("new" + id, id);
        }

        assertThat(join.reads).isLessThan(100);
    }

    @Test
    void aClosedWindowStaysSoWhenARestoreSetsTheClockBack() throws IOException {
        SimulatedJoin join = new SimulatedJoin(RULES)
                .show("a", 500)
                .passes(2 * WINDOW)
                .restart(2, WINDOW)
                .show("b", 0)
                .restart(1, WINDOW)
                .show("a", 0)
                .label("a", 1, 600)
                .label("b", 1, 600)
                .passes(Long.MAX_VALUE);

        assertThat(join.learned()).isEqualTo(Map.of("a", 0f, "b", 1f));
        assertThat(join.count(JoinCount.LATE_LABELS)).isEqualTo(1);
    }

    @Test
    void aPositiveWaitsForTheEndOfItsWindowWhichStillCounts() throws IOException {
        SimulatedJoin join = new SimulatedJoin(RULES)
                .show("a", 0)
                .label("a", 1, 1)
                .show("b", 0)
                .label("b", 1, WINDOW)
                .show("c", 0)
                .label("c", 1, WINDOW + 1);

        assertThat(join.passes(WINDOW - 1).learned()).isEmpty();
        assertThat(join.passes(WINDOW).learned()).isEqualTo(Map.of("a", 1f, "b", 1f, "c", 0f));
    }

    @Test
    void aClickBeatsAReportThatThereWasNoneInEitherOrder() throws IOException {
        SimulatedJoin join = new SimulatedJoin(RULES)
                .show("a", 0)
                .label("a", 0, 1)
                .label("a", 1, 2)
                .label("b", 1, 2)
                .label("b", 0, 1)
                .show("b", 0);

        assertThat(join.passes(WINDOW).learned()).isEqualTo(Map.of("a", 1f, "b", 1f));
    }

    @Test
    void aRepeatIsNotLearnedAgainEvenWhenItsIdIsForgotten() throws IOException {
        SimulatedJoin join = new SimulatedJoin(RULES)
                .show("a", 0)
                .passes(5 * WINDOW)
                .show("a", 0)
                .passes(20 * WINDOW)
                .show("a", 0)
                .passes(Long.MAX_VALUE);

        assertThat(join.learned()).containsOnlyKeys("a");
        assertThat(join.count(JoinCount.REPEATED_IMPRESSIONS)).isEqualTo(1);
        assertThat(join.letters)
                .singleElement()
                .matches(letter -> letter.reason().startsWith("late impression"));
    }

    @Test
    void theTallyDoesNotDependOnTheOrderOfRepeats() throws IOException {
        SimulatedJoin forwards = new SimulatedJoin(RULES)
                .show("a", 0)
                .show("a", 700)
                .label("a", 0, 200)
                .label("a", 1, 300)
                .label("a", 1, 900);
        SimulatedJoin backwards = new SimulatedJoin(RULES)
                .label("a", 1, 900)
                .show("a", 700)
                .label("a", 1, 300)
                .label("a", 0, 200)
                .show("a", 0);

        assertThat(backwards.reported()).isEqualTo(forwards.reported());
        assertThat(forwards.tally.clicks).isEqualTo(1);
        assertThat(forwards.tally.delays[3]).isEqualTo(1);
    }
}
