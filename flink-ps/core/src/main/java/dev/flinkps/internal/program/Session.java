package dev.flinkps.internal.program;

import dev.flinkps.internal.clock.Membership;
import dev.flinkps.internal.data.MetricTally;
import dev.flinkps.internal.protocol.Participant;
import dev.flinkps.internal.protocol.ToServer;
import dev.flinkps.internal.protocol.ToWorker;
import dev.flinkps.kv.KVStore;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** A program's link to the servers: sends messages, keeps what comes back, and waits for it. */
final class Session {
    /** The most stores that are under way to one server. */
    static final int WINDOW = 64;

    final int worker;
    final Membership membership;
    final MetricTally metrics = new MetricTally();
    long pushedBytes;
    long pulledBytes;
    /** How often the program has waited. Only then can its task attend to anything else. */
    long waits;

    private final Coroutine program;
    private long[] storesSent = {};
    private long[] storesDone = {};
    private final List<ToWorker.Fetched> fetched = new ArrayList<>();
    private int missingReplies;
    private long messages;
    private @Nullable BooleanSupplier awaited;

    Session(int worker, int workers, int shards, Participant.Host<?> host, Coroutine program) {
        this.worker = worker;
        this.program = program;
        membership = new Membership(worker, workers, shards, host);
    }

    long clock() {
        return membership.round();
    }

    void endRound() {
        membership.advanceTo(clock() + 1);
    }

    int servers() {
        return membership.sharding().servers();
    }

    /** Sends a message that has a reply, for {@link #awaitReplies}. */
    void ask(int server, ToServer message) {
        missingReplies++;
        membership.send(server, message);
    }

    /** Asks every server. */
    void askAll(IntFunction<ToServer> message) {
        for (int server = 0; server < servers(); server++) {
            ask(server, message.apply(server));
        }
    }

    List<ToWorker.Fetched> awaitReplies() {
        await(() -> missingReplies == 0 && membership.isWelcomed());
        List<ToWorker.Fetched> replies = List.copyOf(fetched);
        fetched.clear();
        return replies;
    }

    /** Returns the store's number among those to this server, from 1. */
    long store(int server, ToServer.Store store) {
        pushedBytes += store.values().bytes();
        membership.send(server, store);
        return ++storesSent[server];
    }

    long[] storesSent() {
        return storesSent.clone();
    }

    /** Waits until each server has taken all but {@code slack} of so many stores. */
    void awaitStores(long[] counts, int slack) {
        await(() -> {
            for (int server = 0; server < counts.length; server++) {
                if (storesDone[server] < counts[server] - slack) {
                    return false;
                }
            }
            return true;
        });
    }

    void awaitRoom() {
        awaitStores(storesSent, WINDOW - 1);
    }

    /** Gives the task a turn, so that a checkpoint can pass. */
    void pause() {
        if (Arrays.equals(storesSent, storesDone)) {
            ask(0, ToServer.Fetch.nothing(worker, clock(), 0));
            awaitReplies();
        } else {
            long seen = messages;
            await(() -> messages > seen);
        }
    }

    private void await(BooleanSupplier condition) {
        if (!condition.getAsBoolean()) {
            waits++;
            awaited = condition;
            program.suspend();
        }
    }

    /** Takes a message in the task's thread, and says whether the program can go on. */
    boolean receive(ToWorker message) {
        boolean handled = membership.receive(message);
        if (message instanceof ToWorker.Announce) {
            return false;
        }
        messages++;
        if (message instanceof ToWorker.Stored stored) {
            storesDone[stored.server()]++;
        } else if (message instanceof ToWorker.Fetched reply) {
            reply.values().forEach(values -> pulledBytes += values.bytes());
            fetched.add(reply);
            missingReplies--;
        } else if (message instanceof ToWorker.Layout) {
            storesSent = new long[servers()];
            storesDone = new long[servers()];
            // The program starts now, and so has awaited nothing.
            return true;
        } else if (!(handled || message instanceof ToWorker.EpochEnded || message instanceof ToWorker.Aligning)) {
            throw new IllegalStateException("A program cannot take " + message + ".");
        }
        if (awaited == null || !awaited.getAsBoolean()) {
            return false;
        }
        awaited = null;
        return true;
    }

    /** Moves the byte counts into the metrics. Done rarely, so that they alone cause no message. */
    void countBytes() {
        metrics.record(KVStore.PUSHED_BYTES, (double) pushedBytes, 0);
        metrics.record(KVStore.PULLED_BYTES, (double) pulledBytes, 0);
        pushedBytes = 0;
        pulledBytes = 0;
    }
}
