package dev.flinkps.internal.protocol;

import dev.flinkps.internal.wire.WireReader;
import dev.flinkps.internal.wire.WireWriter;
import dev.flinkps.metric.Epoch;
import java.util.List;

/** A message on the feedback edge. None is checkpointed: a restored worker asks again. */
public sealed interface ToWorker {
    /** The server count, and the latest epochs, whose notices a failure may have lost. */
    record Layout(int servers, List<Epoch> recentEpochs) implements ToWorker {}

    /** The worker is in this server's clock, and may push from {@code round} on. */
    record Welcome(long round) implements ToWorker {}

    /** The values of a pull, for each table. */
    record Reply(int server, long round, List<float[]> values) implements ToWorker {}

    /** Answers a fetch: the rows end to end, or a function's result for each. So many rounds were closed. */
    record Fetched(int server, long closed, List<Values> values) implements ToWorker {}

    /** The server has taken the worker's oldest unanswered store. */
    record Stored(int server) implements ToWorker {}

    /** The worker is to send this to every server at once, as its marker. */
    record Announce(Cut cut) implements ToWorker {}

    record EpochEnded(Epoch epoch) implements ToWorker {}

    /** Rounds wait for this checkpoint's alignment, or for none if it is {@link #NONE}. */
    record Aligning(long checkpoint) implements ToWorker {
        public static final long NONE = -1;
    }

    /** Relays a {@link ToServer.Jam}. */
    record PeerJammed() implements ToWorker {}

    /** Returns the token of a {@link ToServer.Introduce} to the tail, which finds the worker by it. The worker never sees it. */
    record Address(String token) implements ToWorker {}

    /** The answers to a {@link ToServer.Bundle}. The worker's task takes them apart. */
    record Bundle(List<ToWorker> messages) implements ToWorker {}

    /** The messages of a bundle, or this one alone. */
    default List<ToWorker> parts() {
        return this instanceof Bundle bundle ? bundle.messages : List.of(this);
    }

    default void write(WireWriter out) {
        if (this instanceof Reply m) {
            out.number(0).number(m.server).number(m.round).list(m.values, out::floats);
        } else if (this instanceof Fetched m) {
            out.number(6).number(m.server).number(m.closed).list(m.values, values -> values.write(out));
        } else if (this instanceof Bundle m) {
            out.number(10).list(m.messages, message -> message.write(out));
        } else if (this instanceof Announce m) {
            m.cut.write(out.number(8));
        } else if (this instanceof Stored m) {
            out.number(7).number(m.server);
        } else if (this instanceof Layout m) {
            out.number(1).number(m.servers).list(m.recentEpochs, out::epoch);
        } else if (this instanceof Welcome m) {
            out.number(2).number(m.round);
        } else if (this instanceof EpochEnded m) {
            out.number(3).epoch(m.epoch);
        } else if (this instanceof Aligning m) {
            out.number(4).number(m.checkpoint);
        } else if (this instanceof PeerJammed) {
            out.number(5);
        } else if (this instanceof Address m) {
            out.number(9).text(m.token);
        } else {
            throw new IllegalStateException("no wire format for " + this);
        }
    }

    static ToWorker read(WireReader in) {
        int tag = in.integer();
        return switch (tag) {
            case 0 -> new Reply(in.integer(), in.number(), in.list(in::floats));
            case 1 -> new Layout(in.integer(), in.list(in::epoch));
            case 2 -> new Welcome(in.number());
            case 3 -> new EpochEnded(in.epoch());
            case 4 -> new Aligning(in.number());
            case 5 -> new PeerJammed();
            case 6 -> new Fetched(in.integer(), in.number(), in.list(() -> Values.read(in)));
            case 7 -> new Stored(in.integer());
            case 8 -> new Announce(Cut.read(in));
            case 9 -> new Address(in.text());
            case 10 -> new Bundle(in.list(() -> read(in)));
            default -> throw new IllegalStateException("unknown message " + tag);
        };
    }
}
