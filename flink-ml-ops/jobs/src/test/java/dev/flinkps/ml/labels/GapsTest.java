package dev.flinkps.ml.labels;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flinkps.ml.data.Label;
import dev.flinkps.ml.data.SparseExample;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.DoubleUnaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Times are in minutes. Unless a test says otherwise, an hour has ten impressions a second, and a quarter get a click a minute later. */
class GapsTest {
    private static final long START = 1_767_225_600_000L;
    private static final long MINUTE = 60_000;
    private static final JoinRules RULES = new JoinRules(10 * MINUTE, 100 * MINUTE, 60 * MINUTE, 1);
    private static final SparseExample EXAMPLE = new SparseExample(0, new long[0], new float[0]);
    private static final int SEEDS = 4;

    /** @param click the time of its click in the feed, or else the largest */
    private record Shown(long time, boolean clicked, long click) {}

    private record Result(double minutesLeftOut, double shareOfClicksLost) {}

    private static final class Log {
        double minutes = 60;
        double delay = 1;
        DoubleUnaryOperator perMinute = time -> 600;
        DoubleUnaryOperator rate = time -> 0.25;
        DoubleUnaryOperator delivered = time -> 1;
        DoubleUnaryOperator stamp = time -> time;

        Log lasting(double length, double impressionsAMinute) {
            minutes = length;
            return traffic(time -> impressionsAMinute);
        }

        Log traffic(DoubleUnaryOperator impressionsAMinute) {
            perMinute = impressionsAMinute;
            return this;
        }

        Log rate(DoubleUnaryOperator ofClicks) {
            rate = ofClicks;
            return this;
        }

        Log delay(double mean) {
            delay = mean;
            return this;
        }

        Log stamped(DoubleUnaryOperator time) {
            stamp = time;
            return this;
        }

        Log losing(double share, double from, double to) {
            DoubleUnaryOperator before = delivered;
            delivered = time -> time >= from && time < to ? 1 - share : before.applyAsDouble(time);
            return this;
        }

        List<Shown> draw(int seed) {
            SplittableRandom random = new SplittableRandom(seed);
            List<Shown> log = new ArrayList<>();
            for (int minute = 0; minute < minutes; minute++) {
                for (int i = (int) (perMinute.applyAsDouble(minute) + random.nextDouble()); i > 0; i--) {
                    double time = minute + random.nextDouble();
                    double click = time + delay * random.nextExponential();
                    boolean clicked = random.nextDouble() < rate.applyAsDouble(time) && click - time < 10;
                    boolean sent = clicked && random.nextDouble() < delivered.applyAsDouble(click);
                    log.add(new Shown(
                            millis(time), clicked, sent ? millis(stamp.applyAsDouble(click)) : Long.MAX_VALUE));
                }
            }
            log.sort(Comparator.comparingLong(Shown::time));
            return log;
        }
    }

    private static long millis(double minutes) {
        return START + (long) (minutes * MINUTE);
    }

    private static Known known(Shown shown, long now) {
        Known known = Known.NOTHING.with(EXAMPLE, shown.time);
        return shown.click <= now ? known.with(Label.click("a"), shown.click) : known;
    }

    /** Judges as a stream does, with a clock that moves on by a step at a time, and at last as at the end of a file. */
    private static Result judge(Log settings, int seed, long step) {
        List<Shown> log = settings.draw(seed);
        long end = millis(settings.minutes);
        int next = 0;
        double leftOut = 0;
        double clicks = 0;
        double lost = 0;
        for (long time = START + step; next < log.size(); time += step) {
            long now = time < end ? time : Long.MAX_VALUE - 1;
            Tally tally = new Tally(RULES);
            log.stream()
                    .filter(shown -> shown.time <= now)
                    .forEach(shown -> tally.replace(Known.NOTHING, known(shown, now)));
            Gaps gaps = Gaps.in(tally, RULES, now, time < end);
            long until = tally.clicks == 0 ? START : Math.min(now - RULES.window(), gaps.decidedUntil());
            for (; next < log.size() && log.get(next).time <= until; next++) {
                Shown shown = log.get(next);
                if (gaps.hide(new Closed(EXAMPLE, shown.time, now))) {
                    leftOut++;
                } else if (shown.clicked) {
                    clicks++;
                    lost += shown.click == Long.MAX_VALUE ? 1 : 0;
                }
            }
        }
        return new Result(leftOut / log.size() * settings.minutes, lost / Math.max(1, clicks));
    }

    private static Stream<Result> asFilesAndAsAStream(Log log) {
        return Stream.concat(
                Stream.iterate(0, seed -> seed < SEEDS, seed -> seed + 1)
                        .map(seed -> judge(log, seed, 1000_000 * MINUTE)),
                Stream.of(judge(log, SEEDS, (long) (log.minutes * MINUTE / 29))));
    }

    private static Arguments broken(String what, Log log, double mostMinutes) {
        return Arguments.of(Named.of(what, log), mostMinutes);
    }

    static Stream<Arguments> brokenFeeds() {
        return Stream.of(
                broken("ends with the impressions", new Log().losing(1, 60, 99), 4.5),
                broken("ends early", new Log().losing(1, 50, 99), 14.5),
                broken("ends very early", new Log().losing(1, 8, 99), 56.6),
                broken("has a long gap", new Log().losing(1, 35, 59).losing(1, 60, 99), 29.5),
                broken("starts late", new Log().losing(1, 0, 25), 25.5),
                broken("has a short gap", new Log().losing(1, 30, 31), 5.5),
                broken(
                        "comes and goes",
                        new Log().losing(1, 10, 20).losing(1, 22, 40).losing(1, 50, 53),
                        42.5),
                broken("loses nine in ten", new Log().losing(0.9, 20, 45), 30),
                broken("loses seven in ten", new Log().losing(0.7, 30, 99), 35),
                broken("has slow clicks and ends", new Log().delay(2.5).losing(1, 60, 99), 9.5),
                broken(
                        "has rare clicks",
                        new Log().lasting(600, 100).rate(time -> 0.005).losing(1, 300, 420),
                        150),
                broken("is stamped in batches", new Log().stamped(Math::ceil).losing(1, 30, 40), 16.5),
                broken(
                        "fails in a quiet night",
                        new Log().lasting(1440, 40).rate(GapsTest::daily).losing(1, 1050, 1110),
                        70));
    }

    private static double daily(double time) {
        return 0.2 * Math.pow(2, Math.sin(time / 1440 * 2 * Math.PI));
    }

    @ParameterizedTest
    @MethodSource("brokenFeeds")
    void whatAFaultHidesIsLeftOutAndLittleElse(Log log, double mostMinutes) {
        assertThat(asFilesAndAsAStream(log)).allSatisfy(result -> {
            assertThat(result.shareOfClicksLost).isLessThan(0.02);
            assertThat(result.minutesLeftOut).isBetween(1.0, mostMinutes);
        });
    }

    static Stream<Named<Log>> wholeFeeds() {
        return Stream.of(
                Named.of("steady", new Log()),
                Named.of("small", new Log().lasting(60, 2)),
                Named.of("with rare clicks", new Log().lasting(600, 50).rate(time -> 0.001)),
                Named.of("with pauses", new Log().traffic(time -> time % 20 < 5 ? 1000 : 0)),
                Named.of("with bursts", new Log().traffic(time -> time % 15 == 7 ? 5000 : 20)),
                Named.of(
                        "with a daily rhythm",
                        new Log()
                                .lasting(2880, 0)
                                .traffic(time -> 60 * daily(time + 300))
                                .rate(GapsTest::daily)),
                Named.of("with a rate that halves", new Log().rate(time -> time < 30 ? 0.3 : 0.15)),
                Named.of("with a rate that doubles", new Log().rate(time -> time < 30 ? 0.15 : 0.3)),
                Named.of(
                        "with a quarter of the rate at night",
                        new Log().lasting(2880, 12).rate(time -> time % 1440 < 720 ? 0.4 : 0.1)),
                Named.of(
                        "with a crawler",
                        new Log()
                                .traffic(time -> time >= 30 && time < 35 ? 3000 : 300)
                                .rate(time -> time >= 30 && time < 35 ? 0.025 : 0.25)),
                Named.of("stamped each minute", new Log().stamped(Math::ceil)),
                Named.of("stamped every three minutes", new Log().stamped(time -> 3 * Math.ceil(time / 3))),
                Named.of("that stalls and catches up", new Log().stamped(time -> time > 30 && time < 33 ? 33 : time)));
    }

    @ParameterizedTest
    @MethodSource("wholeFeeds")
    void aWholeFeedLosesNothing(Log log) {
        assertThat(asFilesAndAsAStream(log))
                .allSatisfy(result -> assertThat(result.minutesLeftOut).isZero());
    }

    @Test
    void whatTheJoinGaveUpOnIsLearnedOnlyIfItsClickWasDueBeforeTheSilence() {
        Tally tally = new Tally(RULES);
        new Log().draw(1).forEach(shown -> tally.replace(Known.NOTHING, known(shown, millis(30))));
        Gaps gaps = Gaps.in(tally, RULES, millis(30), false);

        assertThat(Stream.of(25, 28, 31, 50).map(time -> gaps.hide(new Closed(EXAMPLE, millis(time), millis(30)))))
                .containsExactly(false, true, true, true);
    }

    @Test
    void theDistantPastIsForgottenWithoutLeavingAGap() {
        Tally tally = new Tally(RULES);
        List<Shown> log = new Log().lasting(2880, 20).draw(1);
        log.forEach(shown -> tally.replace(Known.NOTHING, known(shown, Long.MAX_VALUE - 1)));
        tally.forgetBefore(millis(2800));
        Gaps gaps = Gaps.in(tally, RULES, Long.MAX_VALUE, false);

        assertThat(tally.slices).hasSizeLessThan(7000);
        assertThat(log).noneMatch(shown -> gaps.hide(new Closed(EXAMPLE, shown.time, Long.MAX_VALUE)));
    }
}
