package dev.flinkps.ml.labels;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flinkps.ml.data.DeadLetter;
import dev.flinkps.ml.data.Label;
import dev.flinkps.ml.data.SparseExample;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.TreeSet;
import org.apache.flink.api.common.state.ValueState;
import org.junit.jupiter.api.Test;

@SuppressWarnings("EnumOrdinal") // The enum says that checkpoints store its ordinals.
class IdMatcherTest {
    private static final long WINDOW = 1000;

    private record Timer(long time, IdMatcher.Alarm alarm, String id) {}

    /** Flink's keyed state and timers, for one subtask. */
    private static final class Join implements ValueState<Waiting>, IdMatcher.Effects {
        final Map<String, Waiting> state = new HashMap<>();
        final TreeSet<Timer> timers = new TreeSet<>(Comparator.comparingLong(Timer::time)
                .thenComparing(Timer::alarm)
                .thenComparing(Timer::id));
        final Map<String, Float> learned = new TreeMap<>();
        final List<DeadLetter> letters = new ArrayList<>();
        final JoinProgress progress = new JoinProgress();
        final JoinRules rules = new JoinRules(WINDOW, 10 * WINDOW, 1, 1);
        final Tally tally = new Tally(rules);
        final IdMatcher matcher = new IdMatcher(rules, progress, tally, this, this);
        String id;

        Join show(String key, long time) throws IOException {
            id = key;
            matcher.addImpression(new SparseExample(Float.NaN, new long[] {1}, new float[] {1}).withId(key), time);
            return this;
        }

        Join label(String key, float value, long time) throws IOException {
            id = key;
            matcher.addLabel(new Label(key, value, key, ""), time);
            return this;
        }

        Join passes(long time) throws IOException {
            progress.labels = time;
            progress.clock = time;
            while (!timers.isEmpty() && timers.first().time <= time) {
                Timer timer = timers.pollFirst();
                id = timer.id;
                matcher.onTimer(timer.alarm, timer.time);
            }
            return this;
        }

        long[] reported() {
            Tally sum = new Tally(rules);
            sum.add(tally.stored());
            return sum.stored();
        }

        long count(JoinCount what) {
            return progress.counts.get(what);
        }

        @Override
        public Waiting value() {
            return state.get(id);
        }

        @Override
        public void update(Waiting waiting) {
            state.put(id, waiting);
        }

        @Override
        public void clear() {
            state.remove(id);
        }

        @Override
        public void setTimer(IdMatcher.Alarm alarm, long time) {
            timers.add(new Timer(time, alarm, id));
        }

        @Override
        public void emit(Closed closed) {
            SparseExample example = closed.example();
            assertThat(learned.put(example.id(), example.label()))
                    .as("an earlier example of " + example.id())
                    .isNull();
        }

        @Override
        public void reject(DeadLetter letter) {
            letters.add(letter);
        }
    }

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
            Join join = new Join();
            for (Event event : events) {
                join.passes(event.arrival - 301);
                var unused = event.isClick ? join.label(event.id, 1, event.time) : join.show(event.id, event.time);
            }
            join.passes(100 * WINDOW);

            assertThat(join.learned).as("seed " + seed).isEqualTo(expected);
            assertThat(join.count(JoinCount.LATE_LABELS)).isEqualTo(late);
            assertThat(join.count(JoinCount.UNMATCHED_LABELS)).isEqualTo(unmatched);
            assertThat(join.letters).hasSize(late + unmatched);
            assertThat(join.state).isEmpty();
        }
    }

    @Test
    void aPositiveWaitsForTheEndOfItsWindowWhichStillCounts() throws IOException {
        Join join = new Join()
                .show("a", 0)
                .label("a", 1, 1)
                .show("b", 0)
                .label("b", 1, WINDOW)
                .show("c", 0)
                .label("c", 1, WINDOW + 1);

        assertThat(join.passes(WINDOW - 1).learned).isEmpty();
        assertThat(join.passes(WINDOW).learned).isEqualTo(Map.of("a", 1f, "b", 1f, "c", 0f));
    }

    @Test
    void aClickBeatsAReportThatThereWasNoneInEitherOrder() throws IOException {
        Join join = new Join()
                .show("a", 0)
                .label("a", 0, 1)
                .label("a", 1, 2)
                .label("b", 1, 2)
                .label("b", 0, 1)
                .show("b", 0);

        assertThat(join.passes(WINDOW).learned).isEqualTo(Map.of("a", 1f, "b", 1f));
    }

    @Test
    void aRepeatIsNotLearnedAgainEvenWhenItsIdIsForgotten() throws IOException {
        Join join = new Join()
                .show("a", 0)
                .passes(5 * WINDOW)
                .show("a", 0)
                .passes(20 * WINDOW)
                .show("a", 0)
                .passes(Long.MAX_VALUE);

        assertThat(join.learned).containsOnlyKeys("a");
        assertThat(join.count(JoinCount.REPEATED_IMPRESSIONS)).isEqualTo(1);
        assertThat(join.letters)
                .singleElement()
                .matches(letter -> letter.reason().startsWith("late impression"));
    }

    @Test
    void theTallyDoesNotDependOnTheOrderOfRepeats() throws IOException {
        Join forwards = new Join()
                .show("a", 0)
                .show("a", 700)
                .label("a", 0, 200)
                .label("a", 1, 300)
                .label("a", 1, 900);
        Join backwards = new Join()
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
