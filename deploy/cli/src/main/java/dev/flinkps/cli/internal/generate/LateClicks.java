package dev.flinkps.cli.internal.generate;

import java.io.IOException;
import java.time.Duration;
import java.util.Comparator;
import java.util.Optional;
import java.util.PriorityQueue;
import java.util.SplittableRandom;

/** An {@link AdLog} as two feeds: impressions with an id and a time, and their clicks some time later. */
final class LateClicks {
    /** No click takes more than so many times the usual delay, so a window of that length has them all. */
    static final int MOST_DELAYS = 5;

    interface Lines {
        void add(String line) throws IOException;
    }

    private record Click(long time, String id) {}

    private final AdLog log;
    private final boolean json;
    private final long usualDelayMillis;
    private final long seed;
    private final SplittableRandom random;
    private final SplittableRandom delays;
    private final PriorityQueue<Click> due =
            new PriorityQueue<>(Comparator.comparingLong(Click::time).thenComparing(Click::id));
    private long shown;

    /** With one seed, the features and the clicks are those of the joined log. */
    LateClicks(LogFormat format, double signal, Duration usualDelay, long seed) {
        log = new AdLog(format, signal);
        json = format == LogFormat.JSON;
        usualDelayMillis = usualDelay.toMillis();
        this.seed = seed;
        random = new SplittableRandom(seed).split();
        delays = new SplittableRandom(~seed);
    }

    Optional<String> impressionsHeader() {
        return log.headerAfter("id,time");
    }

    Optional<String> clicksHeader() {
        return json ? Optional.empty() : Optional.of("id,time");
    }

    String impressionAt(long time) {
        String id = "s" + seed + "-" + shown++;
        if (log.draw(random)) {
            due.add(new Click(
                    time + (long) (usualDelayMillis * Math.min(MOST_DELAYS, -StrictMath.log(1 - delays.nextDouble()))),
                    id));
        }
        return log.drawnAfter(event(id, time));
    }

    void clicksUntil(long time, Lines clicks) throws IOException {
        while (!due.isEmpty() && due.element().time <= time) {
            Click click = due.remove();
            clicks.add(json ? "{" + event(click.id, click.time) + "}" : event(click.id, click.time));
        }
    }

    private String event(String id, long time) {
        return json ? "\"id\":\"" + id + "\",\"time\":" + time : id + "," + time;
    }
}
