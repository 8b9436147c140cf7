package dev.flinkps.ml.labels;

import dev.flinkps.ml.data.ExampleStream;
import java.time.Duration;
import java.util.EnumMap;
import java.util.Map;

/** What comes out of a {@link LabelJoin}. */
public final class JoinedStream {
    private final String name;
    private final ExampleStream stream;

    JoinedStream(String name, ExampleStream stream) {
        this.name = name;
        this.stream = stream;
    }

    /** The labelled examples, each with the end of its window as its timestamp, and the dead letters. */
    public ExampleStream stream() {
        return stream;
    }

    /** From the accumulators of a job that runs or has ended. */
    public JoinStatus status(Map<String, Object> accumulators) {
        Map<JoinCount, Long> counts = new EnumMap<>(JoinCount.class);
        for (JoinCount count : JoinCount.values()) {
            if (accumulators.get(JoinCounts.accumulator(name, count.id())) instanceof Long value) {
                counts.put(count, value);
            }
        }
        return new JoinStatus(counts, Duration.ofSeconds((Long)
                accumulators.getOrDefault(JoinCounts.accumulator(name, JoinProgress.SILENCE), 0L)));
    }
}
