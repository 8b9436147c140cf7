package dev.flinkps.internal.protocol;

import dev.flinkps.internal.wire.RowBatch;
import dev.flinkps.internal.wire.WireReader;
import dev.flinkps.internal.wire.WireWriter;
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
    record Pull(int worker, long clock, long round, long needs, long allKeys, List<long[]> keys) implements ToServer {}

    /** Answers the worker's oldest served pull. Only server 0 is told the examples and the metrics. */
    record Push(int worker, long round, int examples, Metrics metrics, List<RowBatch> rows) implements ToServer {}

    /** The worker is idle: rounds go on without it. */
    record Leave(int worker, long clock) implements ToServer {}

    /** The worker leaves until all have sent this from the same place, and is then welcomed back. A program's barrier. */
    record EpochEnd(int worker, long clock, Metrics metrics, String place, boolean last) implements ToServer {}

    /** What the worker sends after this lies behind the cut. */
    record Marker(int worker, Cut cut) implements ToServer {}

    /** A program's pull. Without keys it is for those of the worker's last message about this table. */
    record Fetch(
            int worker, long clock, long needs, int table, long[] keys, boolean half, String function, float[] argument)
            implements ToServer {
        public static final int NO_TABLE = -1;

        /** Only waits for the rounds. */
        public static Fetch nothing(int worker, long clock, long needs) {
            return new Fetch(worker, clock, needs, NO_TABLE, new long[0], false, "", new float[0]);
        }
    }

    /** A program's push or init, with keys as in a fetch. It is answered with {@link ToWorker.Stored}. */
    record Store(int worker, long round, int table, boolean init, long[] keys, Values values) implements ToServer {}

    /** A program has ended a round. */
    record Clock(int worker, long clock, Metrics metrics) implements ToServer {}

    /** To server 0: a program has waited too long at a barrier. */
    record Overdue(int worker) implements ToServer {}

    /** For the server's task: if it finds this token in its process, it has a shortcut to the worker. */
    record Introduce(int worker, String process, String token) implements ToServer {}

    /** For the server's task: the next message waits in the shortcut. */
    record StandIn(int worker) implements ToServer {}

    /** The worker leaves for good. */
    record Finish(int worker, long clock) implements ToServer {}

    /** To server 0, just before a checkpoint barrier: what follows is held back until alignment ends. */
    record Mark(int worker, long checkpoint) implements ToServer {}

    /** To server 0, just after the barrier: when it arrives, the alignment is over, by success or abort. */
    record Unmark(int worker) implements ToServer {}

    /** To server 0: this worker blocks its input and cannot go on, so it may be starving another. */
    record Jam(int worker) implements ToServer {}

    /** Messages that travel as one, since a message costs more than a small one's content. The server's task takes them apart. */
    record Bundle(int worker, List<ToServer> messages) implements ToServer {}

    /** The messages of a bundle, or this one alone. */
    default List<ToServer> parts() {
        return this instanceof Bundle bundle ? bundle.messages : List.of(this);
    }

    default void write(WireWriter out) {
        out.number(worker());
        if (this instanceof Pull m) {
            out.number(0)
                    .number(m.clock)
                    .number(m.round)
                    .number(m.needs)
                    .number(m.allKeys)
                    .list(m.keys, out::longs);
        } else if (this instanceof Push m) {
            out.number(1).number(m.round).number(m.examples).metrics(m.metrics).list(m.rows, rows -> rows.write(out));
        } else if (this instanceof Bundle m) {
            out.number(17).list(m.messages, message -> message.write(out));
        } else if (this instanceof Hello m) {
            out.number(2).number(m.workers);
        } else if (this instanceof Join m) {
            out.number(3).number(m.workers);
        } else if (this instanceof Leave m) {
            out.number(4).number(m.clock);
        } else if (this instanceof EpochEnd m) {
            out.number(5).number(m.clock).metrics(m.metrics).text(m.place).flag(m.last);
        } else if (this instanceof Marker m) {
            m.cut.write(out.number(16));
        } else if (this instanceof Fetch m) {
            out.number(10)
                    .number(m.clock)
                    .number(m.needs)
                    .number(m.table)
                    .longs(m.keys)
                    .flag(m.half)
                    .text(m.function)
                    .floats(m.argument);
        } else if (this instanceof Store m) {
            m.values.write(
                    out.number(11).number(m.round).number(m.table).flag(m.init).longs(m.keys));
        } else if (this instanceof Clock m) {
            out.number(12).number(m.clock).metrics(m.metrics);
        } else if (this instanceof Introduce m) {
            out.number(13).text(m.process).text(m.token);
        } else if (this instanceof StandIn) {
            out.number(14);
        } else if (this instanceof Overdue) {
            out.number(15);
        } else if (this instanceof Finish m) {
            out.number(6).number(m.clock);
        } else if (this instanceof Mark m) {
            out.number(7).number(m.checkpoint);
        } else if (this instanceof Unmark) {
            out.number(8);
        } else if (this instanceof Jam) {
            out.number(9);
        } else {
            throw new IllegalStateException("no wire format for " + this);
        }
    }

    static ToServer read(WireReader in) {
        int worker = in.integer();
        int tag = in.integer();
        return switch (tag) {
            case 0 -> new Pull(worker, in.number(), in.number(), in.number(), in.number(), in.list(in::longs));
            case 1 -> new Push(worker, in.number(), in.integer(), in.metrics(), in.list(() -> RowBatch.read(in)));
            case 2 -> new Hello(worker, in.integer());
            case 3 -> new Join(worker, in.integer());
            case 4 -> new Leave(worker, in.number());
            case 5 -> new EpochEnd(worker, in.number(), in.metrics(), in.text(), in.flag());
            case 16 -> new Marker(worker, Cut.read(in));
            case 6 -> new Finish(worker, in.number());
            case 7 -> new Mark(worker, in.number());
            case 8 -> new Unmark(worker);
            case 9 -> new Jam(worker);
            case 10 ->
                new Fetch(
                        worker, in.number(), in.number(), in.integer(), in.longs(), in.flag(), in.text(), in.floats());
            case 11 -> new Store(worker, in.number(), in.integer(), in.flag(), in.longs(), Values.read(in));
            case 12 -> new Clock(worker, in.number(), in.metrics());
            case 13 -> new Introduce(worker, in.text(), in.text());
            case 14 -> new StandIn(worker);
            case 15 -> new Overdue(worker);
            case 17 -> new Bundle(worker, in.list(() -> read(in)));
            default -> throw new IllegalStateException("unknown message " + tag);
        };
    }
}
