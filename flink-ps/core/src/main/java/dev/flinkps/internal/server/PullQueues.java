package dev.flinkps.internal.server;

import dev.flinkps.internal.protocol.ToServer;
import dev.flinkps.internal.shards.ServerTables;
import java.util.ArrayDeque;
import java.util.List;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Each worker's pulls, oldest first: those that wait for a round, and those that wait for their push. */
final class PullQueues {
    /** A pull that was served after so many of the server's updates. */
    record Answered(ServerTables.Served read, long updatesBefore) {}

    private final List<ArrayDeque<ToServer.Pull>> parked;
    private final List<ArrayDeque<Answered>> answered;

    PullQueues(int workers) {
        parked = Stream.generate(() -> new ArrayDeque<ToServer.Pull>())
                .limit(workers)
                .toList();
        answered =
                Stream.generate(() -> new ArrayDeque<Answered>()).limit(workers).toList();
    }

    void park(ToServer.Pull pull) {
        parked.get(pull.worker()).add(pull);
    }

    /** Serves the pulls at the front of each queue for as long as they are due. */
    void serve(Predicate<ToServer.Pull> due, Function<ToServer.Pull, Answered> answer) {
        for (ArrayDeque<ToServer.Pull> waiting : parked) {
            while (!waiting.isEmpty() && due.test(waiting.element())) {
                ToServer.Pull pull = waiting.remove();
                answered.get(pull.worker()).add(answer.apply(pull));
            }
        }
    }

    /** The pull that the worker's next push belongs to. */
    Answered takeAnswered(int worker) {
        return answered.get(worker).remove();
    }
}
