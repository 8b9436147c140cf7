package dev.flinkps.ml.data;

import dev.flinkps.data.BadInputException;
import java.io.Serializable;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** Which records an {@link ExampleStream} takes. Immutable: each setting returns new settings. */
public final class StreamSettings implements Serializable {
    private static final long serialVersionUID = 1L;

    /** The square of a much larger gradient would overflow, and so one record could stop the job for good. */
    private static final float LARGEST_VALUE = 1e12f;

    /** A topic from its start and without an end, with labels and values of up to 1e12. */
    public static final StreamSettings DEFAULT = new StreamSettings(null, false, LARGEST_VALUE, 1, null, null);

    /** Null for the earliest record, and {@link Instant#MAX} for the latest. */
    final @Nullable Instant from;

    final boolean untilEnd;
    final float largest;
    final double negativeRate;

    /** Null for one that is named after the job. */
    final @Nullable String group;

    final @Nullable Backfill backfill;

    private StreamSettings(
            @Nullable Instant from,
            boolean untilEnd,
            float largest,
            double negativeRate,
            @Nullable String group,
            @Nullable Backfill backfill) {
        this.backfill = backfill;
        this.from = from;
        this.untilEnd = untilEnd;
        this.largest = largest;
        this.negativeRate = negativeRate;
        this.group = group;
    }

    /** Starts each partition at its first record with this timestamp or a later one. A restored job goes on where it was. */
    public StreamSettings from(Instant time) {
        if (time.isBefore(Instant.EPOCH) || time.getEpochSecond() > Long.MAX_VALUE / 1000) {
            throw new BadInputException("Kafka has no timestamps as early or as late as " + time + ".");
        }
        return new StreamSettings(time, untilEnd, largest, negativeRate, group, backfill);
    }

    /** Leaves out the records that a topic has when the job first starts. */
    public StreamSettings fromLatest() {
        return new StreamSettings(Instant.MAX, untilEnd, largest, negativeRate, group, backfill);
    }

    /** Whether to end at the offsets that a topic has when the job first starts. */
    public StreamSettings untilEnd(boolean ends) {
        return new StreamSettings(from, ends, largest, negativeRate, group, backfill);
    }

    /** Makes a dead letter of each record with a larger label or value. Least squares without scaling is safe up to about 1e8. */
    public StreamSettings withLargest(float size) {
        if (!(size > 0 && size <= LARGEST_VALUE)) {
            throw new BadInputException("The largest value must be above 0 and at most 1e12, but is " + size + ".");
        }
        return new StreamSettings(from, untilEnd, size, negativeRate, group, backfill);
    }

    /**
     * The consumer group that shows a topic's lag, unless the topic's settings have a {@code group.id}. The default is {@code flink-ps-}
     * and the job's name. Its offsets are never read, and the job goes on if Kafka refuses them.
     */
    public StreamSettings reportingTo(String consumerGroup) {
        if (consumerGroup.isBlank()) {
            throw new BadInputException("A consumer group needs a name.");
        }
        return new StreamSettings(from, untilEnd, largest, negativeRate, consumerGroup, backfill);
    }

    /** Keeps this share of the negatives, by a hash of their places in the topic or the folder. Tell the learner {@code withNegativeRate}. */
    public StreamSettings keepingNegatives(double share) {
        return new StreamSettings(from, untilEnd, largest, Negatives.checkedRate(share), group, backfill);
    }

    /** For the library's own jobs: reads these files before the topic. */
    public StreamSettings after(Backfill files) {
        return new StreamSettings(from, untilEnd, largest, negativeRate, group, files);
    }
}
