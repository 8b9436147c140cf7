package dev.flinkps.internal.wire;

import dev.flinkps.metric.Metrics;
import java.util.List;

/** A message on the forward edge. Lists have one entry for each table. A clock is the next round to be pushed. */
public sealed interface ToServer {
    int worker();

    /** To server 0, first after every start: asks for the {@link ToWorker.Layout}. */
    record Hello(int worker, int workers) implements ToServer {}

    /** Stops the server's clock for this worker, and asks for a {@link ToWorker.Welcome}. */
    record Join(int worker, int workers) implements ToServer {}

    /** To be answered once {@code needs} rounds are closed. Every server gets one each round, if only an empty one. */
    record Pull(int worker, long clock, long round, long needs, List<long[]> keys) implements ToServer {}

    /** Answers the worker's oldest served pull. Only server 0 is told the examples and the metrics. */
    record Push(int worker, long round, int examples, Metrics metrics, List<RowBatch> rows) implements ToServer {}

    /** The worker is idle: rounds go on without it. */
    record Leave(int worker, long clock) implements ToServer {}

    /** The worker leaves until all have sent this, and is then welcomed back. */
    record EpochEnd(int worker, long clock, Metrics metrics) implements ToServer {}

    /** The worker leaves for good. */
    record Finish(int worker, long clock) implements ToServer {}

    /** To server 0, just before a checkpoint barrier: what follows is held back until alignment ends. */
    record Mark(int worker, long checkpoint) implements ToServer {}

    /** To server 0, just after the barrier: when it arrives, the alignment is over, by success or abort. */
    record Unmark(int worker) implements ToServer {}

    /** To server 0: this worker blocks its input and cannot go on, so it may be starving another. */
    record Jam(int worker) implements ToServer {}

    default void write(WireWriter out) {
        out.number(worker());
        if (this instanceof Pull m) {
            out.number(0).number(m.clock).number(m.round).number(m.needs).list(m.keys, out::longs);
        } else if (this instanceof Push m) {
            out.number(1).number(m.round).number(m.examples).metrics(m.metrics).list(m.rows, rows -> rows.write(out));
        } else if (this instanceof Hello m) {
            out.number(2).number(m.workers);
        } else if (this instanceof Join m) {
            out.number(3).number(m.workers);
        } else if (this instanceof Leave m) {
            out.number(4).number(m.clock);
        } else if (this instanceof EpochEnd m) {
            out.number(5).number(m.clock).metrics(m.metrics);
        } else if (this instanceof Finish m) {
            out.number(6).number(m.clock);
        } else if (this instanceof Mark m) {
            out.number(7).number(m.checkpoint);
        } else {
            out.number(this instanceof Unmark ? 8 : 9);
        }
    }

    static ToServer read(WireReader in) {
        int worker = in.integer();
        int tag = in.integer();
        return switch (tag) {
            case 0 -> new Pull(worker, in.number(), in.number(), in.number(), in.list(in::longs));
            case 1 -> new Push(worker, in.number(), in.integer(), in.metrics(), in.list(() -> RowBatch.read(in)));
            case 2 -> new Hello(worker, in.integer());
            case 3 -> new Join(worker, in.integer());
            case 4 -> new Leave(worker, in.number());
            case 5 -> new EpochEnd(worker, in.number(), in.metrics());
            case 6 -> new Finish(worker, in.number());
            case 7 -> new Mark(worker, in.number());
            case 8 -> new Unmark(worker);
            case 9 -> new Jam(worker);
            default -> throw new IllegalStateException("unknown message " + tag);
        };
    }
}
