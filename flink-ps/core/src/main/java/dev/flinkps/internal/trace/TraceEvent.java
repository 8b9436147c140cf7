package dev.flinkps.internal.trace;

import dev.flinkps.internal.wire.WireReader;
import dev.flinkps.internal.wire.WireWriter;

/** Something that happened on one server. The order of these events is all that timing decides about a model. */
public sealed interface TraceEvent {
    /** The tags from 4 on are those of pushes, by their worker. No worker has a number as high as this. */
    int AFTER_PUSHES = 1 << 16;

    /**
     * A push arrived. Unless rounds are synchronous, or it was {@link Held}, it was applied at once.
     *
     * @param examples the size of its batch, which only server 0 knows
     * @param readAge how many updates the server made between serving its pull and now. A pull that a failure left
     *     without a push thus leaves nothing in the trace.
     */
    record Pushed(int worker, long round, int examples, long readAge, int checksum) implements TraceEvent {}

    /** The pushes of a synchronous round were applied. */
    record RoundApplied(long round) implements TraceEvent {}

    /** The next push lay behind the cut of a version, and had to wait. */
    record Held() implements TraceEvent {}

    /** A push that was held was applied. */
    record Released(int worker, long round) implements TraceEvent {}

    /** The job was restored, and applied all pushes that were held, by their rounds. It counts as one update. */
    record CutsDropped() implements TraceEvent {}

    /** The clock by which rows expire reached this second. It counts as an update. */
    record Aged(int second) implements TraceEvent {}

    /** On server 0. */
    record EpochEnded() implements TraceEvent {}

    /** The input ended. More may follow if the job was drained and restored. */
    record Finished() implements TraceEvent {}

    default void write(WireWriter out) {
        if (this instanceof Pushed push) {
            out.number(4L + push.worker)
                    .number(push.round)
                    .number(push.examples)
                    .number(push.readAge)
                    .fixedInt(push.checksum);
        } else if (this instanceof Aged aged) {
            out.number(3).number(aged.second);
        } else if (this instanceof RoundApplied applied) {
            out.number(0).number(applied.round);
        } else if (this instanceof EpochEnded) {
            out.number(1);
        } else if (this instanceof Finished) {
            out.number(2);
        } else if (this instanceof Held) {
            out.number(AFTER_PUSHES);
        } else if (this instanceof Released released) {
            out.number(AFTER_PUSHES + 1).number(released.worker).number(released.round);
        } else if (this instanceof CutsDropped) {
            out.number(AFTER_PUSHES + 2);
        } else {
            throw new IllegalStateException("no stored format for " + this);
        }
    }

    static TraceEvent read(WireReader in) {
        int tag = in.integer();
        return switch (tag) {
            case 0 -> new RoundApplied(in.number());
            case 1 -> new EpochEnded();
            case 2 -> new Finished();
            case 3 -> new Aged(in.integer());
            case AFTER_PUSHES -> new Held();
            case AFTER_PUSHES + 1 -> new Released(in.integer(), in.number());
            case AFTER_PUSHES + 2 -> new CutsDropped();
            default -> new Pushed(tag - 4, in.number(), in.integer(), in.number(), in.fixedInt());
        };
    }
}
